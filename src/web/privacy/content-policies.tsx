import type { ReactNode } from "react";
import { invalidField } from "../../lib/errors.ts";
import type { ContentPolicy, PersonalKind, PolicySettings } from "../../model/content-policy.ts";
import { api } from "../api/client.ts";
import { useAgents, useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { ConfirmButton, DialogButton, DialogForm } from "../components/dialog.tsx";
import { Editor, type Save } from "../components/editor.tsx";
import { Checkbox, choicesOf, Input, Options, TextArea, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { linesOf, NONE } from "../lib/format.ts";
import { ApplyPolicies } from "./apply-policies.tsx";

const EVERY_AGENT = "*";

const PERSONAL: Record<PersonalKind, string> = {
  email: "e-mail addresses",
  phone: "phone numbers",
  card: "card numbers",
};

const nameOf = (agent: string): string => (agent === EVERY_AGENT ? "every other agent" : agent);

/** An agent can be named before its first span comes, so that none is ever stored with content. */
const AgentField = (): ReactNode => (
  <>
    <Input label="Agent" name="agent" list="agents" hint="Blank for every agent without a policy of its own." />
    <datalist id="agents">
      <Options of={choicesOf(useAgents())} />
    </datalist>
  </>
);

interface Props {
  /** Left out for a new policy. */
  of?: string;
}

function PolicyForm({ of, policies, put }: Props & { policies: ContentPolicy[]; put: Save }): ReactNode {
  const policy = policies.find(({ agent }) => agent === of);
  const initial = policy ?? policies.find(({ agent }) => agent === EVERY_AGENT);
  async function save({ text, all }: Values): Promise<void> {
    const agent = of ?? text("agent")?.trim() ?? EVERY_AGENT;
    if (!policy && policies.some((other) => other.agent === agent))
      throw invalidField("agent", `${nameOf(agent)} has a policy; change that one`);
    const body: PolicySettings = {
      content: text("content") ? "drop" : "keep",
      mask_secrets: text("mask_secrets") !== undefined,
      mask_personal: all("mask_personal") as PersonalKind[],
      mask_patterns: linesOf(text("mask_patterns")),
      services: linesOf(text("services")),
    };
    await put("PUT /v1/content-policies/:agent", { params: { agent }, body });
  }
  return (
    <DialogForm submit="Save" action={save}>
      {!of && <AgentField />}
      <fieldset>
        <legend>Before new text is stored</legend>
        <Checkbox
          name="content"
          value="drop"
          label="Drop content"
          hint="Messages, arguments, results and comments"
          defaultChecked={initial?.content === "drop"}
        />
        <Checkbox
          name="mask_secrets"
          label="Mask secrets"
          hint="Keys, tokens and passwords"
          defaultChecked={initial?.mask_secrets ?? true}
        />
        {(Object.keys(PERSONAL) as PersonalKind[]).map((kind) => (
          <Checkbox
            key={kind}
            name="mask_personal"
            value={kind}
            label={`Mask ${PERSONAL[kind]}`}
            defaultChecked={initial?.mask_personal.includes(kind)}
          />
        ))}
      </fieldset>
      <TextArea
        label="Patterns to mask"
        name="mask_patterns"
        defaultValue={initial?.mask_patterns.join("\n")}
        hint="Regular expressions in RE2's syntax, one on each line, such as EMP-\d{6}."
      />
      <TextArea
        label="Its services"
        name="services"
        defaultValue={policy?.services.join("\n")}
        hint="Values of service.name, one on each line. Those seen in the agent's traces are added."
      />
    </DialogForm>
  );
}

const EditPolicy = (props: Props): ReactNode => (
  <Editor route="GET /v1/content-policies" input={{}}>
    {({ items }, put) => <PolicyForm {...props} policies={items} put={put} />}
  </Editor>
);

const Actions = ({ policy }: { policy: ContentPolicy }): ReactNode => (
  <span className="inline">
    <DialogButton
      calls="PUT /v1/content-policies/:agent"
      label="Change"
      title={`The policy for ${nameOf(policy.agent)}`}
      className="small"
    >
      <EditPolicy of={policy.agent} />
    </DialogButton>
    <ConfirmButton
      calls="DELETE /v1/content-policies/:agent"
      label="Remove"
      title={`Remove the policy for ${nameOf(policy.agent)}`}
      action={() => api.call("DELETE /v1/content-policies/:agent", { params: { agent: policy.agent } })}
    >
      New content is kept, with secrets masked, unless another policy covers it.
    </ConfirmButton>
  </span>
);

const COLUMNS: Column<ContentPolicy>[] = [
  { header: "For", cell: ({ agent }) => nameOf(agent) },
  { header: "Content", cell: ({ content }) => (content === "drop" ? <Badge tone="info">dropped</Badge> : "kept") },
  { header: "Secrets", cell: ({ mask_secrets }) => (mask_secrets ? <Badge tone="info">masked</Badge> : "as sent") },
  {
    header: "Also masked",
    cell: ({ mask_personal, mask_patterns }) =>
      [...mask_personal.map((kind) => PERSONAL[kind]), ...mask_patterns].join(", ") || NONE,
  },
  { header: "Services", kind: "fill", cell: ({ services }) => services.join(", ") || NONE },
  { header: "Actions", kind: "actions", cell: (policy) => <Actions policy={policy} /> },
];

export function ContentPolicies(): ReactNode {
  const actions = (
    <span className="inline">
      <ApplyPolicies />
      <DialogButton
        calls="PUT /v1/content-policies/:agent"
        label="Add a policy"
        title="Add a content policy"
        className="small primary"
      >
        <EditPolicy />
      </DialogButton>
    </span>
  );
  const none = (
    <p className="card-body muted">
      Content is kept, with secrets masked. A policy can drop an agent's content, or mask personal data in it.
    </p>
  );
  return (
    <Card title="Content and secrets" actions={actions} flush>
      <Loaded query={useRoute("GET /v1/content-policies", {})}>
        {({ items }) => (
          <Table label="Content policies" columns={COLUMNS} rows={items} keyOf={({ agent }) => agent} empty={none} />
        )}
      </Loaded>
    </Card>
  );
}
