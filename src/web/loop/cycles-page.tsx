import type { ReactNode } from "react";
import type { Cycle, Schedule } from "../../api/cycles.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Card } from "../components/layout.tsx";
import { AgentLink, PageLink } from "../components/links.tsx";
import { AgentPage } from "../components/one-agent.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { formatCount, formatScore, NONE } from "../lib/format.ts";
import { ReleaseLink } from "../releases/release-parts.tsx";
import { CycleBadge, describeProgress, RUNNING_POLL_MS } from "./cycle-parts.tsx";
import { RunsNeed } from "./runner.tsx";
import { StartCycle } from "./start-cycle.tsx";

const MOST_LISTED = 100;

function validationOf({ ending, progress }: Cycle): string {
  const scores = (ending?.result ?? progress)?.attempts.flatMap(({ score }) => score ?? []) ?? [];
  return scores.length === 0 ? NONE : `${formatScore(scores[0])} → ${formatScore(Math.max(...scores))}`;
}

const COLUMNS: Column<Cycle>[] = [
  { header: "Result", cell: ({ ending }) => <CycleBadge ending={ending} /> },
  {
    header: "Cycle",
    kind: "fill",
    cell: ({ id, ending, progress, started_by }) => (
      <>
        <PageLink className="row-link cut" to={`/cycles/${id}`}>
          {ending?.note ?? describeProgress(progress)}
        </PageLink>
        <span className="cut muted">
          <code>{id}</code> by {started_by}
        </span>
      </>
    ),
  },
  { header: "Validation", kind: "number", cell: validationOf },
  {
    header: "Calls",
    kind: "number",
    cell: ({ ending, progress }) => formatCount((ending?.result ?? progress)?.spent.calls ?? 0),
  },
  { header: "Release", cell: ({ ending }) => (ending?.release_id ? <ReleaseLink id={ending.release_id} /> : NONE) },
  { header: "Started", kind: "number", cell: ({ started_at }) => <Time at={started_at} /> },
];

const NextCycle = ({ next_at, skipped_at }: Schedule): ReactNode =>
  next_at && (
    <p className="muted">
      The next is due at <Time at={next_at} />.{" "}
      {skipped_at && (
        <>
          One was last skipped at <Time at={skipped_at} />, for want of new evidence.
        </>
      )}
    </p>
  );

function Cycles({ agent }: { agent: string }): ReactNode {
  const cycles = useRoute(
    "GET /v1/agents/:agent/cycles",
    { params: { agent }, query: { limit: MOST_LISTED } },
    {
      refetchInterval: ({ state }) =>
        state.data?.items[0]?.ending === null ? RUNNING_POLL_MS : FOLLOWING.refetchInterval,
    },
  );
  const none = (
    <Empty title="No cycles">
      <p>
        A cycle needs{" "}
        <AgentLink agent={agent} to="/tasks">
          tasks
        </AgentLink>
        .
      </p>
      <RunsNeed agent={agent} />
    </Empty>
  );
  return (
    <Loaded query={cycles}>
      {({ items, schedule }) => (
        <>
          <Card flush>
            <Table label="Cycles" columns={COLUMNS} rows={items} keyOf={({ id }) => id} empty={none} />
          </Card>
          {items.length === MOST_LISTED && <p className="muted">These are the last {MOST_LISTED}.</p>}
          <NextCycle {...schedule} />
        </>
      )}
    </Loaded>
  );
}

export const CyclesPage = (): ReactNode => (
  <AgentPage
    title="Cycles"
    lead="Each looks for a better prompt, and measures it against the active release on tasks that it has not seen."
    actions={(agent) => (
      <>
        <AgentLink className="button" agent={agent} to="/settings/loop">
          Loop settings
        </AgentLink>
        <StartCycle agent={agent} />
      </>
    )}
  >
    {(agent) => <Cycles agent={agent} />}
  </AgentPage>
);
