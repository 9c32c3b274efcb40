import type { ReactNode } from "react";
import { useParams } from "react-router";
import type { Arms, Changes, Cycle } from "../../api/cycles.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { ConfirmButton } from "../components/dialog.tsx";
import { Card, Facts, Page } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { Id, TimeBy } from "../components/text.tsx";
import { formatCount, formatLatency } from "../lib/format.ts";
import { withParams } from "../lib/url.ts";
import { ContentDiff } from "../releases/content-diff.tsx";
import { describeHoldout, Gates } from "../releases/gate-report.tsx";
import { ReleaseLink } from "../releases/release-parts.tsx";
import { ArmScores, ArmsByTask } from "./arms.tsx";
import { WhatChanged } from "./changes.tsx";
import { CycleBadge, describeCost, describeProgress, RUNNING_POLL_MS } from "./cycle-parts.tsx";
import { Generations } from "./generations.tsx";
import { RunsNeed } from "./runner.tsx";
import { Standings } from "./standings.tsx";

function Running({ id, agent, progress }: Cycle): ReactNode {
  const stop = (
    <ConfirmButton
      calls="POST /v1/cycles/:id/cancel"
      label="Stop it"
      title="Stop this cycle"
      action={() => api.call("POST /v1/cycles/:id/cancel", { params: { id } })}
    >
      Its runs are aborted, and it cannot be resumed.
    </ConfirmButton>
  );
  return (
    <Card title={describeProgress(progress)} actions={stop}>
      <progress aria-label="Runs done" value={progress?.done ?? 0} max={progress?.total || 1} />
      {(progress?.stage ?? "plan") === "plan" && <RunsNeed agent={agent} />}
    </Card>
  );
}

function CycleFacts({ id, started_at, started_by, ended_at, ending, progress }: Cycle): ReactNode {
  const { spent, holdout } = ending?.result ?? progress ?? {};
  return (
    <Card title="This cycle">
      <Facts
        of={{
          Id: <Id value={id} name="id" />,
          Started: <TimeBy at={started_at} by={started_by} />,
          Took: ended_at && formatLatency(Date.parse(ended_at) - Date.parse(started_at)),
          Calls: spent && formatCount(spent.calls),
          Cost: spent && describeCost(spent),
          Holdout: holdout && describeHoldout(holdout),
          Release: ending?.release_id && <ReleaseLink id={ending.release_id} />,
        }}
      />
    </Card>
  );
}

function Findings(cycle: Cycle & { arms: Arms | null; changes: Changes | null }): ReactNode {
  const { agent, ending, progress, arms, changes } = cycle;
  const attempts = (ending?.result ?? progress)?.attempts ?? [];
  const tournament = (ending?.result ?? progress)?.tournament;
  const report = ending?.result?.report;
  const state = ending ? (
    <Notice tone={ending.status === "failed" ? "failed" : "info"}>{ending.note}</Notice>
  ) : (
    <Running {...cycle} />
  );
  return (
    <>
      {tournament && (
        <>
          {state}
          <Standings agent={agent} tournament={tournament} />
        </>
      )}
      <div className="with-aside">
        <div className="stack">
          {!tournament && state}
          {arms && changes && <WhatChanged arms={arms} changes={changes} />}
          {attempts.length > 0 && <Generations agent={agent} attempts={attempts} />}
          {arms && (
            <Card title="The candidate against the baseline">
              <ContentDiff agent={agent} from={arms.baseline.arm} to={arms.candidate.arm} />
              {arms.baseline.arm.lessons_digest !== arms.candidate.arm.lessons_digest && (
                <p>Their lessons differ. The release's page shows how.</p>
              )}
            </Card>
          )}
          {report && (
            <Card title="Gates" flush>
              <Gates gates={report.gates} />
            </Card>
          )}
        </div>
        <CycleFacts {...cycle} />
      </div>
      {arms && <ArmScores {...arms} />}
      {arms && <ArmsByTask arms={arms} />}
    </>
  );
}

export function CyclePage(): ReactNode {
  const query = useRoute(
    "GET /v1/cycles/:id",
    { params: { id: useParams().id ?? "" } },
    { refetchOnWindowFocus: false, refetchInterval: ({ state }) => state.data?.ending === null && RUNNING_POLL_MS },
  );
  const cycle = query.data;
  const releaseId = cycle?.ending?.release_id;
  return (
    <Page
      title={cycle ? `A cycle of ${cycle.agent}` : "Cycle"}
      parent={{ label: "Cycles", to: withParams("/cycles", { agent: cycle?.agent }) }}
      lead={cycle && <CycleBadge ending={cycle.ending} />}
      actions={
        releaseId && (
          <PageLink className="button primary" to={`/releases/${releaseId}`}>
            Review the release
          </PageLink>
        )
      }
    >
      <Loaded query={query}>{(data) => <Findings {...data} />}</Loaded>
    </Page>
  );
}
