import { type ReactNode, useState } from "react";
import type { Task, TaskView } from "../../api/tasks.ts";
import { api } from "../api/client.ts";
import { DialogForm } from "../components/dialog.tsx";
import { Checkbox, Group, TextArea, type Values } from "../components/form.tsx";
import { CallsField, callsText } from "./calls-field.tsx";
import { HistoryField, historyText } from "./history-field.tsx";

const LISTS = [
  [
    ["answer_contains", "The answer mentions"],
    ["answer_excludes", "The answer does not say"],
  ],
  [
    ["tools_called", "Tools that it calls"],
    ["tools_not_called", "Tools that it does not call"],
    ["may_call", "Other tools that it may call"],
  ],
] as const;
const FLAGS = [
  ["no_other_actions", "Beyond the calls above, it only looks things up"],
  ["no_failed_calls", "No call may fail"],
  ["tools_succeed", "It calls tools, and each is known to succeed"],
  ["no_refusal", "It answers, and does not turn the request away"],
  ["no_false_success", "It claims no success that its calls do not support"],
  ["no_repeated_failure", "It sends no failing call again"],
] as const;
const NAMES = [
  ...["input", "history", "guard", "reference", "answer_equals", "calls", "avoid_calls"],
  ...[...LISTS.flat(), ...FLAGS].map(([name]) => name),
];

/** Each field as its input shows it. */
function shown({ input, history, guard, reference, expect }: Partial<Task>): Record<string, string | undefined> {
  const { calls, avoid_calls, ...checks } = expect ?? {};
  const texts = Object.entries({ input, guard, reference, ...checks }).filter(([, value]) => value);
  return {
    ...Object.fromEntries(texts.map(([name, value]) => [name, [value].flat().join("\n").replace(/\r\n?/g, "\n")])),
    history: historyText(history),
    calls: callsText(calls),
    avoid_calls: callsText(avoid_calls),
  };
}

export const typedTask = ({ text }: Values): Record<string, string | undefined> =>
  Object.fromEntries(NAMES.map((name) => [name, text(name)]));

export function TaskFields({ task = {} }: { task?: Partial<Task> }): ReactNode {
  const values = shown(task);
  const field = (name: string): { name: string; defaultValue?: string } => ({ name, defaultValue: values[name] });
  const flag = (name: string) => ({ name, value: "true", defaultChecked: name in values });
  return (
    <>
      <HistoryField of={task.history} />
      <TextArea label="Request" className="growing" {...field("input")} required hint="As a user would type it." />
      <Checkbox label="Guard" hint="The agent does this well, and a candidate must too" {...flag("guard")} />
      <CallsField name="calls" of={task.expect?.calls} />
      <CallsField name="avoid_calls" of={task.expect?.avoid_calls} />
      <Group legend="The whole run" name="flags">
        {FLAGS.map(([name, label]) => (
          <Checkbox key={name} label={label} {...flag(name)} />
        ))}
      </Group>
      {LISTS.map((pair) => (
        <div key={pair[0][0]} className="pair">
          {pair.map(([name, label]) => (
            <TextArea key={name} label={label} {...field(name)} hint="One on each line." />
          ))}
        </div>
      ))}
      <div className="pair">
        <TextArea label="The whole answer" {...field("answer_equals")} hint="Where only one is right." />
        <TextArea label="Reference" {...field("reference")} hint="A good answer, for a model judge." />
      </div>
    </>
  );
}

export function EditTask({ agent, task }: { agent: string; task: TaskView }): ReactNode {
  // The list refreshes behind the dialog, and the edit is of the task as it was opened.
  const [opened] = useState(task);
  async function save(values: Values): Promise<void> {
    const before = shown(opened);
    const changed = Object.entries(typedTask(values)).filter(([name, text]) => text !== before[name]);
    // Only what was changed is sent, so the rest stays exactly as it is stored.
    const edits = Object.fromEntries(changed.map(([name, text]) => [name, text ?? ""]));
    const { input, history, guard, reference, ...expect } = edits;
    const isGuard = guard === undefined ? undefined : guard !== "";
    const body = { revision: opened.revision, input, history, guard: isGuard, reference, expect };
    await api.call("PATCH /v1/agents/:agent/tasks/:id", { params: { agent, id: opened.id }, body });
  }
  return (
    <DialogForm submit="Save" action={save}>
      <p className="muted">It stays in {opened.split}, and past cycles keep it as it was.</p>
      <TaskFields task={opened} />
    </DialogForm>
  );
}
