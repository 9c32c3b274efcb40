import type { ReactNode } from "react";
import type { ImportReport, TaskReport } from "../../api/tasks.ts";
import { invalidField } from "../../lib/errors.ts";
import {
  DEFAULT_DRAFTED,
  DEFAULT_MINED,
  FORMAT_OF_EXTENSION,
  MAX_DRAFTED,
  MAX_FILE_BYTES,
  MAX_TASKS,
} from "../../model/tasks.ts";
import { api } from "../api/client.ts";
import { Done, FormButton } from "../components/dialog.tsx";
import { Input, NumberInput, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";
import { formatCount } from "../lib/format.ts";
import { TaskFields, typedTask } from "./task-form.tsx";

type Report = TaskReport & Partial<ImportReport>;

const EXTENSIONS = Object.keys(FORMAT_OF_EXTENSION).join(", ");

/** The bytes go as they are, since the service tells their encoding. */
async function upload(agent: string, file: File): Promise<Report> {
  const format = FORMAT_OF_EXTENSION[file.name.slice(file.name.lastIndexOf(".")).toLowerCase()];
  if (!format) throw invalidField("file", `the file's name must end in one of ${EXTENSIONS}`);
  if (file.size > MAX_FILE_BYTES)
    throw invalidField("file", `the file is over ${MAX_FILE_BYTES / 2 ** 20} MiB; split it`);
  return api.call("POST /v1/agents/:agent/tasks/import", { params: { agent }, query: { format }, body: file });
}

const Added = ({ added, updated, unchanged, left_out, ignored_fields = [] }: Report): ReactNode => (
  <Done>
    <Notice tone={added + updated > 0 ? "ok" : "info"}>
      {formatCount(added)} added, {formatCount(updated)} updated, {formatCount(unchanged)} unchanged.
    </Notice>
    {ignored_fields.length > 0 && (
      <Notice tone="unknown">Columns or keys that were not used: {ignored_fields.join(", ")}.</Notice>
    )}
    {left_out.map(({ reason, count, message }) => (
      <p key={reason} className="muted">
        {formatCount(count)} left out: {message}.
      </p>
    ))}
  </Done>
);

export function AddTasks({ agent }: { agent: string }): ReactNode {
  const params = { agent };
  const shown = (report: Report): ReactNode => <Added {...report} />;
  const write = (values: Values): Promise<ReactNode> =>
    api.call("POST /v1/agents/:agent/tasks", { params, body: { tasks: [typedTask(values)] } }).then(shown);
  const draft = ({ text }: Values): Promise<ReactNode> =>
    api.call("POST /v1/agents/:agent/tasks/draft", { params, body: { count: Number(text("count")) } }).then(shown);
  const mine = ({ text }: Values): Promise<ReactNode> =>
    api.call("POST /v1/agents/:agent/tasks/mine", { params, body: { limit: Number(text("limit")) } }).then(shown);
  return (
    <>
      <FormButton calls="POST /v1/agents/:agent/tasks" label="Write a task" submit="Add it" action={write}>
        <TaskFields />
      </FormButton>
      <FormButton
        calls="POST /v1/agents/:agent/tasks/import"
        label="Import a file"
        submit="Import"
        action={({ file }) => upload(agent, file("file")).then(shown)}
      >
        <p>
          JSON Lines, YAML or CSV, with an <code>input</code> for each task. Either every task is imported or none is.
        </p>
        <Input label="File" name="file" type="file" accept={EXTENSIONS} required />
      </FormButton>
      <FormButton calls="POST /v1/agents/:agent/tasks/draft" label="Draft with a model" submit="Draft" action={draft}>
        <p>The reflecting model writes requests for the tools in recent turns. Read them before a cycle runs them.</p>
        <NumberInput label="How many" name="count" min={1} max={MAX_DRAFTED} required defaultValue={DEFAULT_DRAFTED} />
      </FormButton>
      <FormButton
        calls="POST /v1/agents/:agent/tasks/mine"
        label="Mine recorded turns"
        className="primary"
        submit="Mine"
        action={mine}
      >
        <p>Users' requests become tasks. Those that went wrong come first, with as many guards that went well.</p>
        <NumberInput
          label="At most"
          name="limit"
          min={1}
          max={MAX_TASKS}
          required
          defaultValue={DEFAULT_MINED}
          hint="Requests that are tasks already count toward this."
        />
      </FormButton>
    </>
  );
}
