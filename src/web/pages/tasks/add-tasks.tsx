import { type ReactNode, useState } from "react";
import { FORMAT_OF_EXTENSION } from "../../../loop/tasks/format-names.ts";
import type { ImportReport } from "../../../loop/tasks/import.ts";
import { MAX_DRAFTED, MAX_FILE_BYTES, MAX_TASKS } from "../../../loop/tasks/limits.ts";
import type { TaskReport } from "../../../loop/tasks/set.ts";
import { agentPath, send } from "../../api/client.ts";
import { DialogButton, Done } from "../../components/dialog.tsx";
import { Checkbox, Form, Input, TextArea, type Values } from "../../components/form.tsx";
import { Notice } from "../../components/states.tsx";
import { formatCount } from "../../lib/format.ts";

type Report = TaskReport & Partial<ImportReport>;

const EXTENSIONS = Object.keys(FORMAT_OF_EXTENSION).join(", ");

async function uploadOf(file: File): Promise<object> {
  const format = FORMAT_OF_EXTENSION[file.name.slice(file.name.lastIndexOf(".")).toLowerCase()];
  if (!format) throw new Error(`the file's name must end in one of ${EXTENSIONS}`);
  if (file.size > MAX_FILE_BYTES) throw new Error(`the file is over ${MAX_FILE_BYTES / 2 ** 20} MiB; split it`);
  const bytes = await file.arrayBuffer();
  try {
    return { format, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    throw new Error("the file is not UTF-8 text; save it as UTF-8");
  }
}

const written = ({ text }: Values): object => ({
  tasks: [
    {
      input: text("input"),
      answer_contains: text("answer_contains"),
      tools_called: text("tools_called"),
      tools_succeed: text("tools_succeed"),
      reference: text("reference"),
    },
  ],
});

const Added = ({ added, updated, unchanged, left_out, ignored_fields = [] }: Report): ReactNode => (
  <>
    <Notice tone={added + updated > 0 ? "ok" : "info"}>
      {formatCount(added)} added, {formatCount(updated)} updated, {formatCount(unchanged)} unchanged.
    </Notice>
    {ignored_fields.length > 0 && (
      <Notice tone="unknown">Ignored, as no part of a task: {ignored_fields.join(", ")}.</Notice>
    )}
    {left_out.map(({ reason, count, message }) => (
      <p key={reason} className="muted">
        {formatCount(count)} left out: {message}.
      </p>
    ))}
  </>
);

interface Way {
  path: string;
  submit: string;
  body(values: Values): object | Promise<object>;
  children: ReactNode;
}

function Adding({ path, submit, body, close, children }: Way & { close(): void }): ReactNode {
  const [report, setReport] = useState<Report>();
  const add = async (values: Values): Promise<void> => setReport(await send("POST", path, await body(values)));
  return report ? (
    <Done close={close}>
      <Added {...report} />
    </Done>
  ) : (
    <Form submit={submit} action={add} onCancel={close}>
      {children}
    </Form>
  );
}

const WayButton = ({ label, className, ...way }: Way & { label: string; className?: string }): ReactNode => (
  <DialogButton label={label} title={label} className={className}>
    {(close) => <Adding {...way} close={close} />}
  </DialogButton>
);

export function AddTasks({ agent }: { agent: string }): ReactNode {
  const path = agentPath(agent, "tasks");
  return (
    <>
      <WayButton label="Write a task" submit="Add it" path={path} body={written}>
        <TextArea label="Request" name="input" required hint="As a user would type it. It will really be run." />
        <div className="pair">
          <TextArea label="The answer mentions" name="answer_contains" hint="One on each line." />
          <TextArea label="Tools that it calls" name="tools_called" hint="One on each line." />
        </div>
        <Checkbox label="Its tool calls must succeed" name="tools_succeed" value="true" />
        <TextArea label="Reference" name="reference" hint="Optional. A good answer, for a model judge." />
      </WayButton>
      <WayButton
        label="Import a file"
        submit="Import"
        path={`${path}/import`}
        body={({ file }) => uploadOf(file("file"))}
      >
        <p>
          JSON Lines, YAML or CSV, with an <code>input</code> for each task. Either every task is imported or none is.
        </p>
        <Input label="File" name="file" type="file" accept={EXTENSIONS} required />
      </WayButton>
      <WayButton
        label="Draft with a model"
        submit="Draft"
        path={`${path}/draft`}
        body={({ number }) => ({ count: number("count") })}
      >
        <p>The reflecting model writes requests for the tools in recent turns. Read them before a cycle runs them.</p>
        <Input label="How many" name="count" type="number" min={1} max={MAX_DRAFTED} required defaultValue={20} />
      </WayButton>
      <WayButton
        label="Mine recorded turns"
        className="primary"
        submit="Mine"
        path={`${path}/mine`}
        body={({ number }) => ({ limit: number("limit") })}
      >
        <p>Users' requests become tasks. Those that failed or were corrected come first.</p>
        <Input
          label="At most"
          name="limit"
          type="number"
          min={1}
          max={MAX_TASKS}
          required
          defaultValue={200}
          hint="Requests that are tasks already count toward this."
        />
      </WayButton>
    </>
  );
}
