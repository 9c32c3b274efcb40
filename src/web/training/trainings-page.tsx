import type { ReactNode } from "react";
import type { Training } from "../../api/trainings.ts";
import { shellWord } from "../../lib/terminal/shell-word.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Card } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { AgentPage } from "../components/one-agent.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { NONE } from "../lib/format.ts";
import { ReleaseLink } from "../releases/release-parts.tsx";
import { Ledger } from "./ledger.tsx";
import { TrainingBadge } from "./training-parts.tsx";

const COLUMNS: Column<Training>[] = [
  { header: "State", cell: (training) => <TrainingBadge training={training} /> },
  {
    header: "Training",
    kind: "fill",
    cell: ({ id, options, ending, started_by }) => (
      <>
        <PageLink className="row-link cut" to={`/trainings/${id}`}>
          {options.base}
        </PageLink>
        <span className="cut muted">{ending?.note ?? `Started by ${started_by}`}</span>
      </>
    ),
  },
  { header: "Release", cell: ({ release_id }) => (release_id ? <ReleaseLink id={release_id} /> : NONE) },
  { header: "Started", kind: "number", cell: ({ started_at }) => <Time at={started_at} /> },
];

function Trainings({ agent }: { agent: string }): ReactNode {
  const trainings = useRoute("GET /v1/agents/:agent/trainings", { params: { agent } }, FOLLOWING);
  const none = (
    <Empty title="No trainings">
      <p>Start one on the machine that is to train, with a key that may read, manage and work:</p>
      <code>
        spanwheel train {shellWord(agent)} --base MODEL --url {location.origin}
      </code>
    </Empty>
  );
  return (
    <Loaded query={trainings}>
      {({ items }) => (
        <>
          <Card flush>
            <Table label="Trainings" columns={COLUMNS} rows={items} keyOf={({ id }) => id} empty={none} />
          </Card>
          <Ledger title="Ledger" query={{ agent }} />
        </>
      )}
    </Loaded>
  );
}

export const TrainingsPage = (): ReactNode => (
  <AgentPage
    title="Training"
    lead="Each teaches a model from the agent's turns, and measures it against the active release."
  >
    {(agent) => <Trainings agent={agent} />}
  </AgentPage>
);
