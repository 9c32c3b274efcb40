import { type ReactNode, useState } from "react";
import type { ExpectedCall } from "../../api/tasks.ts";
import { Checkbox, Group } from "../components/form.tsx";
import { useRows } from "../lib/rows.ts";
import { AddButton, CallFields, Part, type TypedCall } from "./part-fields.tsx";

const KINDS = {
  calls: {
    legend: "Calls that it makes",
    hint: "Each must be made and not fail. It may have more arguments than these.",
    part: "Call",
    add: "Add a call",
  },
  avoid_calls: {
    legend: "Calls that are known to fail",
    hint: "It must find another way or explain, and claim no success.",
    part: "Failing call",
    add: "Add a failing call",
  },
};

type Row = TypedCall & Pick<ExpectedCall, "mentions">;

const typed = (calls: ExpectedCall[]): Row[] =>
  calls.map((call) => ({ ...call, arguments: JSON.stringify(call.arguments, null, 2) }));

const asText = (calls: Row[]): string =>
  JSON.stringify(calls.map(({ name, arguments: given, mentions }) => ({ name, arguments: given, mentions })));

/** The field's value while nobody has touched it. */
export const callsText = (calls: ExpectedCall[] | undefined): string | undefined => calls && asText(typed(calls));

/** No list leaves the run free, where an empty one forbids every call. */
export function CallsField({ name, of }: { name: keyof typeof KINDS; of: ExpectedCall[] | undefined }): ReactNode {
  const { legend, hint, part, add: addLabel } = KINDS[name];
  const { rows, add, change, remove, isNew } = useRows(typed(of ?? []));
  const [forbidsAll, setForbidsAll] = useState(of?.length === 0);
  return (
    <Group legend={legend} name={name}>
      <small>{hint}</small>
      {rows.map((call, at) => (
        <Part key={call.key} name={`${part} ${at + 1}`} onRemove={() => remove(call.key)}>
          <CallFields
            path={`${name}.${at}`}
            call={call}
            autoFocus={isNew(call.key)}
            onChange={(changes) => change(call.key, changes)}
          />
          {call.mentions && <small>Its text must mention {call.mentions.join(", ")}.</small>}
        </Part>
      ))}
      <div className="row">
        <AddButton
          label={addLabel}
          onAdd={() => {
            setForbidsAll(false);
            add({ name: "", arguments: "{}" });
          }}
        />
        {name === "calls" && rows.length === 0 && (
          <Checkbox
            label="It must not call any tool"
            checked={forbidsAll}
            onChange={({ target }) => setForbidsAll(target.checked)}
          />
        )}
      </div>
      <input type="hidden" name={name} value={rows.length > 0 || forbidsAll ? asText(rows) : ""} />
    </Group>
  );
}
