import type { ReactNode } from "react";
import { invalidField } from "../../../domain/errors.ts";
import type { ContentPolicy } from "../../../keeping/policy.ts";
import { send } from "../../api/client.ts";
import { type List, useAgents, useApi } from "../../api/queries.ts";
import { Badge } from "../../components/badge.tsx";
import { ConfirmButton, DialogButton } from "../../components/dialog.tsx";
import { Editing, type Save } from "../../components/editing.tsx";
import { Checkbox, choicesOf, Form, Input, Options, TextArea, type Values } from "../../components/form.tsx";
import { Card } from "../../components/layout.tsx";
import { Loaded } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { linesOf, NONE } from "../../lib/format.ts";

const PATH = "/v1/content-policies";
const EVERY_AGENT = "*";

const pathOf = (agent: string): string => `${PATH}/${encodeURIComponent(agent)}`;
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
  close(): void;
}

function PolicyForm({ of, policies, put, close }: Props & { policies: ContentPolicy[]; put: Save }): ReactNode {
  const policy = policies.find(({ agent }) => agent === of);
  async function save({ text }: Values): Promise<void> {
    const agent = of ?? text("agent")?.trim() ?? EVERY_AGENT;
    if (!policy && policies.some((other) => other.agent === agent))
      throw invalidField("agent", `${nameOf(agent)} has a policy; change that one`);
    const settings = {
      content: text("content") ?? "keep",
      mask_secrets: text("mask_secrets") !== undefined,
      services: linesOf(text("services")),
    };
    await put(settings, pathOf(agent)).then(close);
  }
  return (
    <Form submit="Save" action={save} onCancel={close}>
      {!of && <AgentField />}
      <fieldset>
        <legend>Before a new span is stored</legend>
        <Checkbox
          name="content"
          value="drop"
          label="Drop content"
          hint="Messages, arguments and results"
          defaultChecked={policy?.content === "drop"}
        />
        <Checkbox
          name="mask_secrets"
          label="Mask secrets"
          hint="For senders that mask none"
          defaultChecked={policy?.mask_secrets}
        />
      </fieldset>
      <TextArea
        label="Its services"
        name="services"
        defaultValue={policy?.services.join("\n")}
        hint="Values of service.name, one on each line. Those seen in the agent's traces are added."
      />
    </Form>
  );
}

const EditPolicy = (props: Props): ReactNode => (
  <Editing<List<ContentPolicy>> path={PATH}>
    {({ items }, put) => <PolicyForm {...props} policies={items} put={put} />}
  </Editing>
);

const Actions = ({ policy }: { policy: ContentPolicy }): ReactNode => (
  <span className="inline">
    <DialogButton label="Change" title={`The policy for ${nameOf(policy.agent)}`} className="small">
      {(close) => <EditPolicy of={policy.agent} close={close} />}
    </DialogButton>
    <ConfirmButton
      label="Remove"
      title={`Remove the policy for ${nameOf(policy.agent)}`}
      action={() => send("DELETE", pathOf(policy.agent))}
    >
      New spans are stored as they are sent, unless another policy covers them.
    </ConfirmButton>
  </span>
);

const COLUMNS: Column<ContentPolicy>[] = [
  { header: "For", cell: ({ agent }) => nameOf(agent) },
  { header: "Content", cell: ({ content }) => (content === "drop" ? <Badge tone="info">dropped</Badge> : "kept") },
  { header: "Secrets", cell: ({ mask_secrets }) => (mask_secrets ? <Badge tone="info">masked</Badge> : "as sent") },
  { header: "Services", kind: "fill", cell: ({ services }) => services.join(", ") || NONE },
  { header: "Actions", kind: "actions", cell: (policy) => <Actions policy={policy} /> },
];

export function ContentPolicies(): ReactNode {
  const add = (
    <DialogButton label="Add a policy" title="Add a content policy" className="small primary">
      {(close) => <EditPolicy close={close} />}
    </DialogButton>
  );
  const none = (
    <p className="card-body muted">
      Spans are stored as they are sent. A policy drops an agent's content, or masks secrets in it, from then on.
    </p>
  );
  return (
    <Card title="Content and secrets" actions={add} flush>
      <Loaded query={useApi<List<ContentPolicy>>(PATH)}>
        {({ items }) => (
          <Table label="Content policies" columns={COLUMNS} rows={items} keyOf={({ agent }) => agent} empty={none} />
        )}
      </Loaded>
    </Card>
  );
}
