import { ListFilter } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { FINDING_TYPES, FINDINGS } from "../../model/findings.ts";
import { ATTRIBUTE_PREFIX } from "../../model/own-attributes.ts";
import { useRoute } from "../api/queries.ts";
import { DialogButton, DialogForm } from "../components/dialog.tsx";
import { type Choices, Input, Options, Select, type Values } from "../components/form.tsx";
import { plural } from "../lib/format.ts";
import { labelOf, type Slice } from "../lib/slice.ts";
import { useUrlState } from "../lib/url.ts";
import { AttributeKey, typedAttribute, useAttributeChoices } from "./attribute-key.tsx";

const NAMES = [
  "user_id",
  "model",
  "prompt_hash",
  "release_id",
  "environment",
  "reward",
  "finding",
  "conversation_id",
  "missing",
];

/** The values of the filters that take only a few. */
export const FIXED_VALUES: Record<string, Choices | undefined> = {
  reward: [
    ["low", "Low, under 0.5"],
    ["high", "High, 0.5 or more"],
  ],
  finding: [["any", "Any finding"], ...FINDING_TYPES.map((type) => [type, FINDINGS[type].title] as const)],
  missing: [
    ["cost_usd", "A price"],
    ...NAMES.filter((name) => name !== "missing").map((name) => [name, labelOf(name)] as const),
  ],
};

/** Offers the commonest values among the turns in view. */
function Value({ name, slice }: { name: string; slice: Slice }): ReactNode {
  const [list, fixed] = [useId(), FIXED_VALUES[name]];
  const enabled = name === "finding" || !(fixed || name === ATTRIBUTE_PREFIX);
  const query = { ...slice.query, [name]: undefined, by: name };
  const seen = useRoute("GET /v1/stats/breakdown", { query }, { enabled }).data?.items ?? [];
  const offers = seen.flatMap(({ key, title, turns }): Choices => (key ? [[key, title ?? plural(turns, "turn")]] : []));
  if (fixed) return <Select label="Value" name="value" choices={[...new Map([...fixed, ...offers])]} />;
  return (
    <>
      <Input label="Value" name="value" list={list} required maxLength={256} hint="The whole value, as recorded." />
      <datalist id={list}>
        <Options of={offers} />
      </datalist>
    </>
  );
}

function Choose({ slice }: { slice: Slice }): ReactNode {
  const { set } = useUrlState();
  const [name, setName] = useState("user_id");
  const choices: Choices = [...NAMES.map((one) => [one, labelOf(one)] as const), ...useAttributeChoices(slice)];
  async function add(values: Values): Promise<void> {
    set({ [name === ATTRIBUTE_PREFIX ? typedAttribute(values) : name]: values.text("value") });
  }
  return (
    <DialogForm submit="Apply" action={add}>
      <Select label="Filter by" choices={choices} value={name} onChange={({ target }) => setName(target.value)} />
      {name === ATTRIBUTE_PREFIX && <AttributeKey />}
      <Value key={name} name={name} slice={slice} />
    </DialogForm>
  );
}

export const AddFilter = ({ slice }: { slice: Slice }): ReactNode => (
  <DialogButton
    calls={null}
    label="Add a filter"
    icon={
      <>
        <ListFilter /> Add a filter
      </>
    }
  >
    <Choose slice={slice} />
  </DialogButton>
);
