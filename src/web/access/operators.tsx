import type { ReactNode } from "react";
import type { Operator } from "../../api/access.ts";
import type { Role } from "../../model/caller.ts";
import { api } from "../api/client.ts";
import { useRoute, useSession } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { ConfirmButton, FormButton } from "../components/dialog.tsx";
import { type Choices, Input, NewPassword, Select, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";

const ROLE_CHOICES: Choices = [
  ["viewer", "Viewer: reads"],
  ["reviewer", "Reviewer: also rates, corrects and writes tasks"],
  ["admin", "Admin: also approves and manages"],
];

const RoleField = ({ chosen }: { chosen: Role }): ReactNode => (
  <Select label="Role" name="role" choices={ROLE_CHOICES} defaultValue={chosen} />
);

const setRole = (name: string, { text }: Values): Promise<void> =>
  api.call("PUT /v1/operators/:name/role", { params: { name }, body: { role: text("role") as Role } });

function Actions({ name, role, single_sign_on }: Operator): ReactNode {
  if (useSession().data?.operator === name) return <Badge>you</Badge>;
  return (
    <>
      {!single_sign_on && (
        <FormButton
          calls="PUT /v1/operators/:name/role"
          label="Change role"
          title={`The role of ${name}`}
          className="small"
          submit="Save"
          action={(values) => setRole(name, values)}
        >
          <RoleField chosen={role} />
        </FormButton>
      )}{" "}
      <ConfirmButton
        calls="DELETE /v1/operators/:name"
        label="Remove"
        title={`Remove ${name}`}
        action={() => api.call("DELETE /v1/operators/:name", { params: { name } })}
      >
        They lose their access at once. What they did stays in the audit log.
        {single_sign_on && " Take them out of their groups too, or their next sign-in lets them back in."}
      </ConfirmButton>
    </>
  );
}

const COLUMNS: Column<Operator>[] = [
  { header: "Name", kind: "fill", cell: ({ name }) => name },
  { header: "Role", cell: ({ role, single_sign_on }) => (single_sign_on ? `${role}, by their groups` : role) },
  { header: "Added", cell: ({ created_at }) => <Time at={created_at} /> },
  { header: "Actions", kind: "actions", cell: (operator) => <Actions {...operator} /> },
];

const add = ({ text }: Values): Promise<Operator> =>
  api.call("POST /v1/operators", {
    body: { name: text("name") ?? "", password: text("password") ?? "", role: text("role") as Role },
  });

const AddOperator = (): ReactNode => (
  <FormButton calls="POST /v1/operators" label="Add an operator" className="small primary" submit="Add" action={add}>
    <Input label="Name" name="name" required />
    <NewPassword label="Password" />
    <RoleField chosen="admin" />
  </FormButton>
);

function BringIn(): ReactNode {
  const { role, projects = [] } = useSession().data ?? {};
  if (role !== "owner" || projects.length < 2) return null;
  return (
    <FormButton
      calls="PUT /v1/operators/:name/role"
      label="Add from another project"
      className="small"
      submit="Add"
      action={(values) => setRole(values.text("name") ?? "", values)}
    >
      <Input label="Name" name="name" required />
      <RoleField chosen="viewer" />
    </FormButton>
  );
}

export function Operators(): ReactNode {
  return (
    <Card
      title="Operators"
      actions={
        <>
          <BringIn />
          <AddOperator />
        </>
      }
      flush
    >
      <Loaded query={useRoute("GET /v1/operators", {})}>
        {({ items }) => <Table label="Operators" columns={COLUMNS} rows={items} keyOf={({ name }) => name} />}
      </Loaded>
    </Card>
  );
}
