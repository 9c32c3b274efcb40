import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { DialogButton, DialogForm } from "../components/dialog.tsx";
import { Editor, type Save } from "../components/editor.tsx";
import { NumberInput, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { plural } from "../lib/format.ts";

function Change({ days, put }: { days: number | null; put: Save }): ReactNode {
  async function check({ number }: Values): Promise<unknown> {
    const wanted = await api.call("PUT /v1/retention", { body: { days: number("days"), dry_run: true } });
    const save = (): Promise<unknown> => put("PUT /v1/retention", { body: { days: wanted.days } });
    if (wanted.expired_traces === 0) return save();
    return (
      <DialogForm submit="Delete them" danger action={save}>
        <Notice tone="unknown">
          This deletes {plural(wanted.expired_traces, "trace")} older than {plural(wanted.days ?? 0, "day")}, for good.
        </Notice>
      </DialogForm>
    );
  }
  return (
    <DialogForm submit="Save" action={check}>
      <NumberInput label="Days to keep a trace" name="days" min={1} defaultValue={days} hint="Blank for ever." />
    </DialogForm>
  );
}

export function Retention(): ReactNode {
  const retention = useRoute("GET /v1/retention", {});
  const change = (
    <DialogButton calls="PUT /v1/retention" label="Change retention" className="small">
      <Editor route="GET /v1/retention" input={{}}>
        {({ days }, put) => <Change days={days} put={put} />}
      </Editor>
    </DialogButton>
  );
  return (
    <Card title="Retention" actions={change}>
      <Loaded query={retention}>
        {({ days, expired_traces }) => (
          <p>
            Traces are kept <b>{days === null ? "for ever" : `for ${plural(days, "day")}`}</b>.
            {expired_traces > 0 && ` Still to be deleted: ${plural(expired_traces, "trace")}.`}
          </p>
        )}
      </Loaded>
    </Card>
  );
}
