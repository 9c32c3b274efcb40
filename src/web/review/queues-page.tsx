import type { ReactNode } from "react";
import type { ReviewQueue } from "../../api/review.ts";
import { api } from "../api/client.ts";
import { FOLLOWING, useChosenAgents, useMay, useRoute } from "../api/queries.ts";
import { ConfirmButton } from "../components/dialog.tsx";
import { Filter } from "../components/filters.tsx";
import { Card, Page } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { TimeBy } from "../components/text.tsx";
import { formatCount } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";
import { Agreement } from "./agreement.tsx";

function Actions({ id }: ReviewQueue): ReactNode {
  const may = useMay();
  return (
    <div className="row queue-actions">
      {may("POST /v1/review-queues/:id/claim") && (
        <PageLink className="button small" to={`/review/${id}`}>
          Label turns
        </PageLink>
      )}
      <ConfirmButton
        calls="DELETE /v1/review-queues/:id"
        label="Remove"
        title="Remove this queue"
        action={() => api.call("DELETE /v1/review-queues/:id", { params: { id } })}
      >
        Its turns and their labels stay.
      </ConfirmButton>
    </div>
  );
}

const COLUMNS: Column<ReviewQueue>[] = [
  { header: "Queue", kind: "prose", cell: ({ name }) => name },
  { header: "Agent", cell: ({ agent }) => agent ?? "several" },
  { header: "Turns", kind: "number", cell: ({ turns }) => formatCount(turns) },
  { header: "Good", kind: "number", cell: ({ good }) => formatCount(good) },
  { header: "Bad", kind: "number", cell: ({ bad }) => formatCount(bad) },
  { header: "Left", kind: "number", cell: ({ turns, good, bad }) => formatCount(turns - good - bad) },
  { header: "Made", cell: ({ created_at, created_by }) => <TimeBy at={created_at} by={created_by} /> },
  { header: "Actions", kind: "actions", cell: (queue) => <Actions {...queue} /> },
];

export function QueuesPage(): ReactNode {
  const [{ agent, queue }, agents = []] = [useUrlState().params, useChosenAgents()];
  const queues = useRoute("GET /v1/review-queues", { query: { agent } }, FOLLOWING);
  const empty = (
    <Empty title="There are no review queues">
      <p>
        A reviewer makes one with “Review these turns”, on <PageLink to="/trajectories">Trajectories</PageLink> or a
        finding's page.
      </p>
    </Empty>
  );
  return (
    <Page
      title="Review"
      lead="People label turns. A label is feedback, and shows how far the model judge can be trusted."
    >
      <Loaded query={queues}>
        {({ items }) => (
          <>
            <Card flush>
              <Table label="Review queues" columns={COLUMNS} rows={items} keyOf={({ id }) => id} empty={empty} />
            </Card>
            {(items.length > 1 || queue) && (
              <div className="row">
                <Filter
                  name="queue"
                  label="Compare the judge on"
                  any="All labels"
                  choices={items.map(({ id, name }) => [id, name])}
                />
              </div>
            )}
          </>
        )}
      </Loaded>
      {agents.map((one) => (
        <Agreement key={one} agent={one} queue={queue} />
      ))}
    </Page>
  );
}
