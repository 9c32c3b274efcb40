import type { ReactNode } from "react";
import type { Operator } from "../../api/access.ts";
import { api } from "../api/client.ts";
import { useRoute, useSession } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { ConfirmButton, FormButton } from "../components/dialog.tsx";
import { Input, NewPassword, type Values } from "../components/form.tsx";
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
      action={() => api.call("DELETE /v1/operators/:name", { params: { name } })}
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

const add = ({ text }: Values): Promise<Operator> =>
  api.call("POST /v1/operators", { body: { name: text("name") ?? "", password: text("password") ?? "" } });

const AddOperator = (): ReactNode => (
  <FormButton label="Add an operator" className="small primary" submit="Add" action={add}>
    <p>Every operator can approve releases and manage keys and other operators.</p>
    <Input label="Name" name="name" required />
    <NewPassword label="Password" />
  </FormButton>
);

export const Operators = (): ReactNode => (
  <Card title="Operators" actions={<AddOperator />} flush>
    <Loaded query={useRoute("GET /v1/operators", {})}>
      {({ items }) => <Table label="Operators" columns={COLUMNS} rows={items} keyOf={({ name }) => name} />}
    </Loaded>
  </Card>
);
