import type { ReactNode } from "react";
import { describeRule } from "../../api/rule-text.ts";
import type { Rule } from "../../api/rules.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { ConfirmButton } from "../components/dialog.tsx";
import { Card } from "../components/layout.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { AddRule } from "./add-rule.tsx";

const COLUMNS: Column<Rule>[] = [
  { header: "Tool", cell: ({ tool }) => <span className="tool-name cut">{tool}</span> },
  { header: "Rule", kind: "fill", cell: describeRule },
  { header: "For", cell: ({ agent }) => agent ?? "every agent" },
  { header: "Added", cell: ({ created_at }) => <Time at={created_at} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ id, tool }) => (
      <ConfirmButton
        calls="DELETE /v1/rules/:id"
        label="Remove"
        title={`Remove this rule for ${tool}`}
        action={() => api.call("DELETE /v1/rules/:id", { params: { id } })}
      >
        Stored turns are judged again without it.
      </ConfirmButton>
    ),
  },
];

export function Rules(): ReactNode {
  const none = (
    <Empty title="No rules">
      A rule says what success means for a tool whose results do not. It applies to stored turns too.
    </Empty>
  );
  return (
    <Card title="Outcome rules" actions={<AddRule label="Add a rule" className="small primary" />} flush>
      <Loaded query={useRoute("GET /v1/rules", {})}>
        {({ items }) => (
          <Table label="Outcome rules" columns={COLUMNS} rows={items} keyOf={({ id }) => id} empty={none} />
        )}
      </Loaded>
    </Card>
  );
}
