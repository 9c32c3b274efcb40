import { type ReactNode, useState } from "react";
import type { RetentionView } from "../../api/privacy.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { DialogButton } from "../components/dialog.tsx";
import { Editor, type Save } from "../components/editor.tsx";
import { Form, NumberInput, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { plural } from "../lib/format.ts";

function Change({ days, put, close }: { days: number | null; put: Save; close(): void }): ReactNode {
  const [costly, setCostly] = useState<RetentionView>();
  const save = (wanted: RetentionView): Promise<void> =>
    put("PUT /v1/retention", { body: { days: wanted.days } }).then(close);
  async function check({ number }: Values): Promise<void> {
    const wanted = await api.call("PUT /v1/retention", { body: { days: number("days"), dry_run: true } });
    return wanted.expired_traces > 0 ? setCostly(wanted) : save(wanted);
  }
  return costly ? (
    <Form key="confirm" submit="Delete them" danger action={() => save(costly)} onCancel={close}>
      <Notice tone="unknown">
        This deletes {plural(costly.expired_traces, "trace")} older than {plural(costly.days ?? 0, "day")}, for good.
      </Notice>
    </Form>
  ) : (
    <Form submit="Save" action={check} onCancel={close}>
      <NumberInput label="Days to keep a trace" name="days" min={1} defaultValue={days} hint="Blank for ever." />
    </Form>
  );
}

export function Retention(): ReactNode {
  const retention = useRoute("GET /v1/retention", {});
  const change = (
    <DialogButton label="Change retention" title="Change retention" className="small">
      {(close) => (
        <Editor route="GET /v1/retention" input={{}}>
          {({ days }, put) => <Change days={days} put={put} close={close} />}
        </Editor>
      )}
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
