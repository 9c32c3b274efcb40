import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Price } from "../../api/prices.ts";
import type { BreakdownItem } from "../../api/slices.ts";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { Card } from "../components/layout.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { formatCompact, formatCount, NONE } from "../lib/format.ts";
import { sliceOf } from "../lib/slice.ts";
import { EditPrice, keyOfPrice, RATES, RemovePrice } from "./edit-price.tsx";

const PRICE_COLUMNS: Column<Price>[] = [
  { header: "Model", kind: "fill", cell: ({ model }) => <span className="mono">{model}</span> },
  { header: "Provider", cell: ({ provider }) => provider ?? "any" },
  { header: "From", cell: ({ from }) => from ?? "always" },
  ...Object.entries(RATES).map(
    ([name, header]): Column<Price> => ({
      header,
      kind: "number",
      // As it was typed, since a rate may have more digits than a cost is shown with.
      cell: (price) => price[name as keyof typeof RATES]?.toString().replace(/^/, "$$") ?? NONE,
    }),
  ),
  {
    header: "Actions",
    kind: "actions",
    cell: (price) => (
      <span className="inline">
        <EditPrice label="Change" price={price} /> <RemovePrice price={price} />
      </span>
    ),
  },
];

const UNPRICED = sliceOf({ missing: "cost_usd" }, "all");

const UNPRICED_COLUMNS: Column<BreakdownItem>[] = [
  {
    header: "Model",
    kind: "fill",
    cell: ({ key }) => <span className={key ? "mono" : "absent"}>{key ?? "No model was recorded"}</span>,
  },
  {
    header: "Unpriced turns",
    kind: "number",
    cell: ({ key, turns }) => (
      <Link to={UNPRICED.turns(key === null ? { missing: "model" } : { model: key })}>{formatCount(turns)}</Link>
    ),
  },
  {
    header: "Tokens in / out",
    kind: "number",
    cell: ({ input_tokens, output_tokens }) => `${formatCompact(input_tokens)} / ${formatCompact(output_tokens)}`,
  },
  { header: "Actions", kind: "actions", cell: ({ key }) => key && <EditPrice label="Set a price" model={key} /> },
];

function UnpricedModels(): ReactNode {
  const models = useRoute("GET /v1/stats/breakdown", { query: { ...UNPRICED.query, by: "model" } }, FOLLOWING_SLOWLY);
  return (
    <Card title="Models with unpriced turns" flush>
      <Loaded query={models}>
        {({ items }) => (
          <Table
            label="Models with unpriced turns"
            columns={UNPRICED_COLUMNS}
            rows={items}
            keyOf={({ key }) => key ?? ""}
            empty={<p className="card-body muted">Every turn has a price.</p>}
          />
        )}
      </Loaded>
      <p className="card-note">
        A turn is unpriced if any of its model calls lacks a price or a token count. It stands under the model of its
        last answer.
      </p>
    </Card>
  );
}

export function Prices(): ReactNode {
  const none = (
    <Empty title="No prices of your own">
      The bundled list prices well-known models. Add a price for another, or to replace the list's.
    </Empty>
  );
  return (
    <>
      <Card title="Your prices" actions={<EditPrice label="Add a price" className="small primary" />} flush>
        <Loaded query={useRoute("GET /v1/prices", {})}>
          {({ items }) => <Table label="Prices" columns={PRICE_COLUMNS} rows={items} keyOf={keyOfPrice} empty={none} />}
        </Loaded>
        <p className="card-note">US dollars for a million tokens. Stored turns follow a change in the background.</p>
      </Card>
      <UnpricedModels />
    </>
  );
}
