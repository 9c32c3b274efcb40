import type { ReactNode } from "react";
import { useParams } from "react-router";
import type { Source } from "../../api/ledger.ts";
import { useRoute } from "../api/queries.ts";
import { Card, Page } from "../components/layout.tsx";
import { TurnLink } from "../components/links.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Pager, Table } from "../components/table.tsx";
import { useUrlState, withParams } from "../lib/url.ts";

const COLUMNS: Column<Source>[] = [
  {
    header: "Turn or task",
    kind: "fill",
    cell: ({ id }) => <code>{id.startsWith("task:") ? id : <TurnLink id={id}>{id}</TurnLink>}</code>,
  },
  { header: "Agent", cell: ({ agent }) => agent },
];

export function SourcesPage(): ReactNode {
  const [{ id = "" }, { agent, cursor }] = [useParams(), useUrlState().params];
  const sources = useRoute("GET /v1/ledger/:id/sources", { params: { id }, query: { cursor } });
  return (
    <Page
      title={`What went into ${id}`}
      parent={{ label: "Training", to: withParams("/trainings", { agent }) }}
      lead="None of their conversations is in the holdout of a model that learned from them."
    >
      <Loaded query={sources}>
        {({ items, next_cursor }) => (
          <>
            <Card flush>
              <Table
                label="Sources"
                columns={COLUMNS}
                rows={items}
                keyOf={(source) => source.id}
                empty={<Empty title="None is left" />}
              />
            </Card>
            <Pager next={next_cursor} labels={["First", "Next"]} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
