import { type ReactNode, useState } from "react";
import type { RetentionView } from "../../features/privacy/retention.ts";
import { send } from "../api/client.ts";
import { useApi } from "../api/queries.ts";
import { DialogButton } from "../components/dialog.tsx";
import { Editing, type Save } from "../components/editing.tsx";
import { Form, NumberInput, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { plural } from "../lib/format.ts";

const PATH = "/v1/retention";

function Change({ days, put, close }: { days: number | null; put: Save; close(): void }): ReactNode {
  const [costly, setCostly] = useState<RetentionView>();
  const save = (wanted: RetentionView): Promise<void> => put({ days: wanted.days }).then(close);
  async function check({ number }: Values): Promise<void> {
    const wanted = await send<RetentionView>("PUT", PATH, { days: number("days"), dry_run: true });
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
  const retention = useApi<RetentionView>(PATH);
  const change = (
    <DialogButton label="Change retention" title="Change retention" className="small">
      {(close) => (
        <Editing<RetentionView> path={PATH}>
          {({ days }, put) => <Change days={days} put={put} close={close} />}
        </Editing>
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
