import type { ReactNode } from "react";
import { Link, useLocation } from "react-router";
import type { TurnListItem } from "../../api/turns.ts";
import { Badge } from "../components/badge.tsx";
import { Cost } from "../components/cost.tsx";
import { FindingBadges } from "../components/finding-badges.tsx";
import { OutcomeBadge, OutcomeTally } from "../components/outcomes.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { RewardBadge } from "../feedback/turn-feedback.tsx";
import { formatCompact, formatLatency, NONE, totalOf } from "../lib/format.ts";
import { useUrlState, withParams } from "../lib/url.ts";

const FINDINGS_SHOWN = 2;

function Exchange({ turn }: { turn: TurnListItem }): ReactNode {
  const [{ agent }, { search }] = [useUrlState().params, useLocation()];
  return (
    <>
      <Link className="row-link cut" to={withParams(`/trajectories/${turn.id}`, { agent })} state={{ list: search }}>
        {turn.input || <span className="absent">{turn.input === null ? "input not captured" : "empty input"}</span>}
      </Link>
      {turn.derivation_error && <span className="cut toned tone-failed">{turn.derivation_error}</span>}
      {turn.output && <span className="cut muted">{turn.output}</span>}
      {turn.findings.length > 0 && (
        <span className="turn-findings">
          <FindingBadges agent={turn.agent} findings={turn.findings.slice(0, FINDINGS_SHOWN)} />
          {turn.findings.length > FINDINGS_SHOWN && <Badge>+{turn.findings.length - FINDINGS_SHOWN}</Badge>}
        </span>
      )}
    </>
  );
}

const Origin = ({ agent, kind, complete, derivation_error }: TurnListItem): ReactNode => (
  <span className="inline">
    <span className="cut">{agent}</span>
    {kind !== "user" && <Badge>{kind}</Badge>}
    {!complete && <Badge tone="unknown">{derivation_error === undefined ? "incomplete" : "not derived"}</Badge>}
  </span>
);

const COLUMNS: Column<TurnListItem>[] = [
  { header: "Outcome", cell: ({ outcome }) => <OutcomeBadge outcome={outcome} /> },
  { header: "Input and answer", kind: "fill", cell: (turn) => <Exchange turn={turn} /> },
  {
    header: "Tool calls",
    cell: ({ tool_outcomes }) => (totalOf(tool_outcomes) > 0 ? <OutcomeTally counts={tool_outcomes} /> : NONE),
  },
  { header: "Reward", cell: ({ reward }) => (reward === null ? NONE : <RewardBadge reward={reward} />) },
  { header: "Agent", cell: (turn) => <Origin {...turn} /> },
  {
    header: "Tokens in / out",
    kind: "number",
    cell: ({ usage }) =>
      usage ? `${formatCompact(usage.input_tokens)} / ${formatCompact(usage.output_tokens)}` : NONE,
  },
  { header: "Cost", kind: "number", cell: ({ cost_usd }) => <Cost usd={cost_usd} /> },
  { header: "Duration", kind: "number", cell: ({ duration_ms }) => formatLatency(duration_ms) },
  { header: "Started", kind: "number", cell: ({ started_at }) => <Time at={started_at} /> },
];

export const TurnTable = ({ turns }: { turns: TurnListItem[] }): ReactNode => (
  <Table label="Turns" columns={COLUMNS} rows={turns} keyOf={({ id }) => id} />
);
