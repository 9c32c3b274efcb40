import { useQuery } from "@tanstack/react-query";
import type { ComponentType, ReactNode } from "react";
import { Link } from "react-router";
import { describeConcern } from "../../api/release-text.ts";
import type { ReleaseView } from "../../api/releases.ts";
import type { Outcomes } from "../../api/status.ts";
import { agentStatusQuery, useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { Card, Facts } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { OutcomeBreakdown } from "../components/outcomes.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { Time } from "../components/text.tsx";
import { plural, sentence, totalOf } from "../lib/format.ts";
import { withParams } from "../lib/url.ts";
import { Attacks, describeHoldout, Gates, gateLabel } from "./gate-report.tsx";
import { MarginWarning, VerdictBadge } from "./release-parts.tsx";

const BASELINE_TONES = { fresh: "ok", stale: "failed", unknown: "unknown" } as const;

/** The loop's pages build on these, so their button that measures a candidate is handed in. */
export interface Measuring {
  Measure: ComponentType<{ agent: string; candidate: string }>;
}

/** What the gates that failed found, for whoever is about to approve in spite of them. */
export function FailedGates({ verdict }: Pick<ReleaseView, "verdict">): ReactNode {
  const failed = verdict?.evidence.gates.filter(({ status }) => status === "fail") ?? [];
  return (
    <>
      {failed.map(({ name, summary }) => (
        <Notice key={name} tone="failed">
          <b>{gateLabel(name)}:</b> {summary}
        </Notice>
      ))}
      <Attacks gates={failed} />
    </>
  );
}

export function ReleaseEvidence({ release, Measure }: { release: ReleaseView } & Measuring): ReactNode {
  const { id, agent, status, verdict, baseline, concerns } = release;
  const measured = verdict?.evidence;
  const { changes } =
    useRoute(
      "GET /v1/cycles/:id",
      { params: { id: measured?.cycle_id ?? "" } },
      { enabled: measured !== undefined, refetchOnWindowFocus: false },
    ).data ?? {};
  const isRegressed = verdict?.verdict === "regressed";
  const actions = (
    <>
      {measured && <PageLink to={`/cycles/${measured.cycle_id}`}>Both arms, task by task</PageLink>}
      {status === "candidate" && !isRegressed && concerns.length > 0 && <Measure agent={agent} candidate={id} />}
    </>
  );
  return (
    <Card title="Evidence" actions={actions} flush>
      <div className="card-body stack">
        {isRegressed && <Notice tone="failed">This content regressed in a campaign and cannot be approved.</Notice>}
        <MarginWarning verdict={verdict} />
        {concerns.map((concern) => (
          <Notice key={concern} tone="unknown">
            {sentence(describeConcern(concern, verdict))}.
          </Notice>
        ))}
        <Facts
          of={{
            Verdict: (
              <>
                <VerdictBadge verdict={verdict} /> {verdict && <Time at={verdict.created_at} />}
              </>
            ),
            "What changed": changes?.summary,
            Baseline: (
              <>
                <Badge tone={BASELINE_TONES[baseline.state]}>{baseline.state}</Badge> {sentence(baseline.reason)}
              </>
            ),
            Holdout: measured && describeHoldout(measured.holdout),
          }}
        />
      </div>
      {measured && <Gates gates={measured.gates} />}
    </Card>
  );
}

const Side = ({ name, of: { turns, tool_calls } }: { name: string; of: Outcomes }): ReactNode => (
  <div className="stack">
    <h3>{name}</h3>
    <div className="field">
      <span className="label">{plural(totalOf(turns), "turn")}</span>
      <OutcomeBreakdown counts={turns} />
    </div>
    <div className="field">
      <span className="label">{plural(totalOf(tool_calls), "tool call")}</span>
      <OutcomeBreakdown counts={tool_calls} />
    </div>
  </div>
);

/** How the active release is doing, beside the turns before it. */
export function InProduction({ release: { id, agent } }: { release: ReleaseView }): ReactNode {
  const turns = <Link to={withParams("/trajectories", { agent, release_id: id })}>Its turns</Link>;
  return (
    <Card title="In production" actions={turns}>
      <Loaded query={useQuery(agentStatusQuery(agent))}>
        {({ activation, last_fetch_at }) =>
          activation && (
            <>
              {activation.rollback_advice && <Notice tone="failed">{activation.rollback_advice}</Notice>}
              {last_fetch_at === null && (
                <Notice tone="unknown">
                  Nothing has asked for this agent's release. Is the apply plugin connected?
                </Notice>
              )}
              <p>
                Active since <Time at={activation.at} />.{" "}
                {activation.recent_turns === 0
                  ? "No user turn has come since."
                  : `${activation.on_active} of the last ${plural(activation.recent_turns, "user turn")} ran it.`}
              </p>
              <div className="pair roomy">
                <Side name="Before" of={activation.before} />
                <Side name="With this release" of={activation.after} />
              </div>
              <small>The traffic differs between the two, so this is an observation, not an experiment.</small>
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
