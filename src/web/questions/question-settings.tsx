import type { ReactNode } from "react";
import { Link } from "react-router";
import type { BodyOf } from "../../api/client.ts";
import { describeSpent } from "../../api/question-text.ts";
import type { QuestionsView } from "../../api/questions.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { ReadOnlyUnless } from "../components/access.tsx";
import { Editor, type Save } from "../components/editor.tsx";
import { Entries, entriesOf } from "../components/entries.tsx";
import { Form, NumberInput, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { OneAgent } from "../components/one-agent.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { formatCount, formatShare } from "../lib/format.ts";
import { withParams } from "../lib/url.ts";

const ROUTE = "GET /v1/agents/:agent/questions";

function settingsOf(values: Values): BodyOf<"PUT /v1/agents/:agent/questions"> {
  const { number } = values;
  return {
    items: entriesOf(values, "items", ["question_name", "question_text"]).map(([name, text = ""]) => ({ name, text })),
    sample_rate: (number("sample_rate") ?? 0) / 100,
    max_calls_per_day: number("max_calls_per_day") ?? undefined,
    max_cost_per_day: number("max_cost_per_day"),
  };
}

const Settings = ({ agent, of, save }: { agent: string; of: QuestionsView; save: Save }): ReactNode => (
  <Card title={`Questions about ${agent}`}>
    <ReadOnlyUnless call="PUT /v1/agents/:agent/questions">
      <Form
        submit="Save"
        success="Saved."
        action={(values) => save("PUT /v1/agents/:agent/questions", { params: { agent }, body: settingsOf(values) })}
      >
        <Entries
          legend="What the judge is asked"
          name="items"
          hint="Each yes makes a finding, so ask whether something went wrong. A name has small letters, digits and dashes. Clear a row to remove it."
          add="Add a question"
          columns={[
            { name: "question_name", label: "Name", maxLength: 40 },
            { name: "question_text", label: "Question", maxLength: 500, style: { gridColumn: "span 3" } },
          ]}
          rows={of.items.map(({ name, text }) => [name, text])}
        />
        <div className="trio">
          <NumberInput
            label="Percent of turns"
            name="sample_rate"
            step="any"
            max={100}
            required
            defaultValue={Number((of.sample_rate * 100).toPrecision(10))}
          />
          <NumberInput label="Most calls a day" name="max_calls_per_day" required defaultValue={of.max_calls_per_day} />
          <NumberInput
            label="Most US dollars a day"
            name="max_cost_per_day"
            step="any"
            placeholder="No limit"
            defaultValue={of.max_cost_per_day}
          />
        </div>
      </Form>
    </ReadOnlyUnless>
  </Card>
);

const columnsFor = (agent: string): Column<QuestionsView["items"][number]>[] => [
  { header: "Question", kind: "prose", cell: ({ text }) => text },
  { header: "Turns asked", kind: "number", cell: ({ asked }) => formatCount(asked) },
  {
    header: "Yes",
    kind: "number",
    cell: ({ name, yes }) =>
      yes > 0 ? <Link to={withParams(`/findings/question:${name}`, { agent })}>{formatCount(yes)}</Link> : 0,
  },
  { header: "Share", kind: "number", cell: ({ yes, asked }) => formatShare(yes, asked) },
];

const Answers = ({ agent }: { agent: string }): ReactNode => (
  <Loaded query={useRoute(ROUTE, { params: { agent } }, FOLLOWING)}>
    {(view) => (
      <Card title="Answers" flush>
        <div className="card-body stack">
          {view.note && <Notice tone="unknown">{view.note}</Notice>}
          <p className="muted">{describeSpent(view)}</p>
        </div>
        <Table label="Answers" columns={columnsFor(agent)} rows={view.items} keyOf={({ name }) => name} />
      </Card>
    )}
  </Loaded>
);

export const Questions = (): ReactNode => (
  <OneAgent>
    {(agent) => (
      <div className="narrow stack">
        <Editor route={ROUTE} input={{ params: { agent } }}>
          {(view, save) => <Settings agent={agent} of={view} save={save} />}
        </Editor>
        <Answers agent={agent} />
      </div>
    )}
  </OneAgent>
);
