import type { ReactNode } from "react";
import type { QueryOf } from "../../api/client.ts";
import type { LedgerEntry } from "../../api/ledger.ts";
import { useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { Card } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { Failure } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { formatCount, NONE } from "../lib/format.ts";

const COLUMNS: Column<LedgerEntry>[] = [
  {
    header: "Went into",
    kind: "fill",
    cell: ({ id, kind, name, created_by }) => (
      <>
        <PageLink className="row-link cut" to={`/ledger/${id}`}>
          {kind === "export" ? `An export as ${name}` : `A training of ${name}`}
        </PageLink>
        <span className="cut muted">
          <code>{id}</code> by {created_by}
        </span>
      </>
    ),
  },
  { header: "Models", cell: ({ models }) => models.map(({ name }) => name).join(", ") || NONE },
  { header: "Turns and tasks", kind: "number", cell: ({ sources }) => formatCount(sources) },
  {
    header: "Erased since",
    kind: "number",
    cell: ({ erased }) => (erased > 0 ? <Badge tone="unknown">{formatCount(erased)}</Badge> : NONE),
  },
  { header: "Made", kind: "number", cell: ({ created_at }) => <Time at={created_at} /> },
];

/** Shows nothing where nothing was exported or trained. */
export function Ledger({ title, query }: { title: string; query: QueryOf<"GET /v1/ledger"> }): ReactNode {
  const { data, error } = useRoute("GET /v1/ledger", { query });
  if (!data?.items.length) return <Failure error={error} />;
  return (
    <Card title={title} actions={data.next_cursor && <small>These are the last {data.items.length}.</small>} flush>
      <Table label={title} columns={COLUMNS} rows={data.items} keyOf={({ id }) => id} />
    </Card>
  );
}
