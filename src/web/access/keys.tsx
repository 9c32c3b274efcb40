import type { ReactNode } from "react";
import type { ApiKey } from "../../api/access.ts";
import { invalidField } from "../../lib/errors.ts";
import type { Scope } from "../../model/caller.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { ConfirmButton, Done, FormButton } from "../components/dialog.tsx";
import { Checkboxes, Input, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Code, Time } from "../components/text.tsx";
import { NONE } from "../lib/format.ts";

const SCOPE_USES: Record<Scope, string> = {
  ingest: "Send spans",
  read: "Read turns, statistics and releases",
  agent: "Fetch the active release, give feedback, recall",
  worker: "Run rollouts",
  manage: "Propose releases, run cycles, change rules, erase data",
};

const revoke = (id: string): Promise<void> => api.call("DELETE /v1/keys/:id", { params: { id } });

const COLUMNS: Column<ApiKey>[] = [
  { header: "Name", kind: "fill", cell: ({ name }) => name ?? NONE },
  { header: "Id", cell: ({ id }) => <code>{id}</code> },
  {
    header: "Scopes",
    cell: ({ scopes }) => (
      <span className="inline">
        {scopes.map((scope) => (
          <Badge key={scope}>{scope}</Badge>
        ))}
      </span>
    ),
  },
  { header: "For", cell: ({ agent }) => agent ?? "every agent" },
  { header: "Made", cell: ({ created_at }) => <Time at={created_at} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ id, name, revoked_at }) =>
      revoked_at ? (
        <Badge tone="failed">revoked</Badge>
      ) : (
        <ConfirmButton
          calls="DELETE /v1/keys/:id"
          label="Revoke"
          title={`Revoke ${name ?? id}`}
          action={() => revoke(id)}
        >
          Whatever uses this key is refused from now on.
        </ConfirmButton>
      ),
  },
];

async function create({ text, all }: Values): Promise<ReactNode> {
  if (all("scopes").length === 0) throw invalidField("scopes", "choose at least one scope");
  const body = { scopes: all("scopes") as Scope[], name: text("name")?.trim(), agent: text("agent")?.trim() };
  const { key } = await api.call("POST /v1/keys", { body });
  return (
    <Done>
      <p>Copy the key now. Only its hash is stored, so it cannot be shown again.</p>
      <Code value={key} name="key" />
    </Done>
  );
}

const NewKey = (): ReactNode => (
  <FormButton calls="POST /v1/keys" label="Make a key" className="small primary" submit="Make the key" action={create}>
    <div className="pair">
      <Input label="Name" name="name" hint="What it is for." />
      <Input label="Only for the agent" name="agent" hint="Blank for every agent." />
    </div>
    <Checkboxes
      legend="Scopes"
      name="scopes"
      choices={Object.entries(SCOPE_USES).map(([scope, use]) => [scope, scope, use])}
      checked={["ingest"]}
    />
  </FormButton>
);

export function Keys(): ReactNode {
  const none = <Empty title="No keys">Programs use keys. No key can approve or roll back a release.</Empty>;
  return (
    <Card title="Keys" actions={<NewKey />} flush>
      <Loaded query={useRoute("GET /v1/keys", {})}>
        {({ items }) => <Table label="Keys" columns={COLUMNS} rows={items} keyOf={({ id }) => id} empty={none} />}
      </Loaded>
    </Card>
  );
}
