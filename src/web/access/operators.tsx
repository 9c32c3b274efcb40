import type { ReactNode } from "react";
import type { Operator } from "../../features/access/operators.ts";
import { send } from "../api/client.ts";
import { type List, useApi, useSession } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { ConfirmButton, DialogButton } from "../components/dialog.tsx";
import { Form, Input, NewPassword } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";

function Removal({ name }: Operator): ReactNode {
  if (useSession().data?.operator === name) return <Badge>you</Badge>;
  return (
    <ConfirmButton
      label="Remove"
      title={`Remove ${name}`}
      action={() => send("DELETE", `/v1/operators/${encodeURIComponent(name)}`)}
    >
      They are signed out at once. What they did stays in the audit log.
    </ConfirmButton>
  );
}

const COLUMNS: Column<Operator>[] = [
  { header: "Name", kind: "fill", cell: ({ name }) => name },
  { header: "Added", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Actions", kind: "actions", cell: (operator) => <Removal {...operator} /> },
];

const AddOperator = (): ReactNode => (
  <DialogButton label="Add an operator" className="small primary" title="Add an operator">
    {(close) => (
      <Form
        submit="Add"
        onCancel={close}
        action={({ text }) =>
          send("POST", "/v1/operators", { name: text("name"), password: text("password") }).then(close)
        }
      >
        <p>Every operator can approve releases and manage keys and other operators.</p>
        <Input label="Name" name="name" required />
        <NewPassword label="Password" />
      </Form>
    )}
  </DialogButton>
);

export const Operators = (): ReactNode => (
  <Card title="Operators" actions={<AddOperator />} flush>
    <Loaded query={useApi<List<Operator>>("/v1/operators")}>
      {({ items }) => <Table label="Operators" columns={COLUMNS} rows={items} keyOf={({ name }) => name} />}
    </Loaded>
  </Card>
);
