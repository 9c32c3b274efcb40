import type { ReactNode } from "react";
import {
  ALERT_MEASURES,
  type AlertMeasure,
  describeCondition,
  describeFilter,
  formatMeasure,
} from "../../api/threshold-text.ts";
import type { Threshold } from "../../api/thresholds.ts";
import { invalidField } from "../../lib/errors.ts";
import { api } from "../api/client.ts";
import { FOLLOWING, useAgents, useRoute } from "../api/queries.ts";
import { ConfirmButton, FormButton } from "../components/dialog.tsx";
import { Entries, entriesOf } from "../components/entries.tsx";
import { type Choices, choicesOf, Input, NumberInput, Select, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { NONE, sentence } from "../lib/format.ts";

const MEASURES: Choices = Object.entries(ALERT_MEASURES).map(([measure, { title }]) => [measure, sentence(title)]);

function add(values: Values): Promise<Threshold> {
  const { text, number } = values;
  const [agent, others] = [text("agent"), entriesOf(values, "filter", ["filter_name", "filter_value"])];
  if (agent && others.some(([name]) => name === "agent")) throw invalidField("filter", "the agent is chosen above");
  return api.call("POST /v1/webhook/thresholds", {
    body: {
      name: text("name"),
      measure: text("measure") as AlertMeasure,
      direction: text("direction") as Threshold["direction"],
      limit: Number(text("limit")),
      window_minutes: number("window_minutes") ?? undefined,
      min_turns: number("min_turns") ?? undefined,
      filter: { ...(agent && { agent }), ...Object.fromEntries(others) },
    },
  });
}

const AddThreshold = (): ReactNode => (
  <FormButton calls="POST /v1/webhook/thresholds" label="Add a threshold" className="small" submit="Add" action={add}>
    <div className="pair">
      <Select label="Measure" name="measure" choices={MEASURES} />
      <Select label="Alert when it is" name="direction" choices={choicesOf(["above", "below"])} />
    </div>
    <NumberInput
      label="Limit"
      name="limit"
      step="any"
      required
      defaultValue={null}
      hint="US dollars, a count or milliseconds. A share goes from 0 to 1, so 0.05 is 5%."
    />
    <div className="pair">
      <NumberInput label="Window in minutes" name="window_minutes" min={1} required defaultValue={60} />
      <NumberInput label="Least turns in it" name="min_turns" defaultValue={0} />
    </div>
    <Select label="Of the agent" name="agent" choices={[["", "All together"], ...choicesOf(useAgents())]} />
    <Entries
      legend="Only turns with"
      name="filter"
      hint="Any filter of the list of turns, such as model, environment, finding or attr.tenant."
      add="Add a filter"
      columns={[
        { name: "filter_name", label: "Filter" },
        { name: "filter_value", label: "Value" },
      ]}
      rows={[]}
    />
    <Input
      label="Name"
      name="name"
      maxLength={100}
      hint="Optional. It opens the alert, which leaves out the values of users and attributes."
    />
  </FormButton>
);

const COLUMNS: Column<Threshold>[] = [
  {
    header: "When",
    kind: "prose",
    cell: (one) => (
      <>
        {one.name && <strong>{one.name}: </strong>}
        {sentence(describeCondition(one))}
        <div className="muted">{describeFilter(one.filter)}</div>
      </>
    ),
  },
  {
    header: "Now",
    kind: "number",
    cell: ({ measure, value }) => (value === null ? NONE : formatMeasure(measure, value)),
  },
  { header: "Crossed", cell: ({ crossed_at }) => (crossed_at ? <Time at={crossed_at} /> : NONE) },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ id }) => (
      <ConfirmButton
        calls="DELETE /v1/webhook/thresholds/:id"
        label="Remove"
        title="Remove this threshold"
        action={() => api.call("DELETE /v1/webhook/thresholds/:id", { params: { id } })}
      >
        No more alerts are sent for it.
      </ConfirmButton>
    ),
  },
];

export const Thresholds = ({ isSent }: { isSent: boolean }): ReactNode => (
  <Card title="Thresholds" actions={<AddThreshold />} flush>
    <p className="card-body muted">
      Each sends one alert when it is crossed, and none until it has recovered.
      {!isSent && " They are checked once the webhook has an address."}
    </p>
    <Loaded query={useRoute("GET /v1/webhook/thresholds", {}, FOLLOWING)}>
      {({ items }) => <Table label="Thresholds" columns={COLUMNS} rows={items} keyOf={({ id }) => id} />}
    </Loaded>
  </Card>
);
