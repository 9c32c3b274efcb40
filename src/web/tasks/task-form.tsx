import { type ReactNode, useState } from "react";
import type { Task, TaskView } from "../../api/tasks.ts";
import { api } from "../api/client.ts";
import { DialogForm } from "../components/dialog.tsx";
import { Checkbox, TextArea, type Values } from "../components/form.tsx";

const LISTS = [
  [
    ["answer_contains", "The answer mentions"],
    ["answer_excludes", "The answer does not say"],
  ],
  [
    ["tools_called", "Tools that it calls"],
    ["tools_not_called", "Tools that it does not call"],
  ],
] as const;
const NAMES = ["input", "reference", "answer_equals", "tools_succeed", ...LISTS.flat().map(([name]) => name)];

/** Each field as its input shows it. */
function shown({ input, reference, expect }: Partial<Task>): Record<string, string | undefined> {
  const texts = Object.entries({ input, reference, ...expect }).filter(([, value]) => value);
  return Object.fromEntries(texts.map(([name, value]) => [name, [value].flat().join("\n").replace(/\r\n?/g, "\n")]));
}

export const typedTask = ({ text }: Values): Record<string, string | undefined> =>
  Object.fromEntries(NAMES.map((name) => [name, text(name)]));

export function TaskFields({ task = {} }: { task?: Partial<Task> }): ReactNode {
  const values = shown(task);
  const field = (name: string): { name: string; defaultValue?: string } => ({ name, defaultValue: values[name] });
  return (
    <>
      <TextArea label="Request" {...field("input")} required hint="As a user would type it. It will really be run." />
      {LISTS.map((pair) => (
        <div key={pair[0][0]} className="pair">
          {pair.map(([name, label]) => (
            <TextArea key={name} label={label} {...field(name)} hint="One on each line." />
          ))}
        </div>
      ))}
      <Checkbox
        label="Its tool calls must succeed"
        name="tools_succeed"
        value="true"
        defaultChecked={task.expect?.tools_succeed}
      />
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
    const { input, reference, ...expect } = Object.fromEntries(changed.map(([name, text]) => [name, text ?? ""]));
    const body = { revision: opened.revision, input, reference, expect };
    await api.call("PATCH /v1/agents/:agent/tasks/:id", { params: { agent, id: opened.id }, body });
  }
  return (
    <DialogForm submit="Save" action={save}>
      <p className="muted">It stays in {opened.split}, and past cycles keep it as it was.</p>
      <TaskFields task={opened} />
    </DialogForm>
  );
}
