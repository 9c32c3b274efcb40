import type { ReactNode } from "react";
import { describeApplied } from "../../api/privacy-text.ts";
import { api } from "../api/client.ts";
import { useAgents } from "../api/queries.ts";
import { DialogForm, Done, FormButton } from "../components/dialog.tsx";
import { choicesOf, Select, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";

async function apply(agent: string | undefined): Promise<ReactNode> {
  const applied = await api.call("POST /v1/screenings", { body: { agent } });
  return (
    <Done>
      <Notice tone="ok">{describeApplied(applied, true)}</Notice>
    </Done>
  );
}

async function preview({ text }: Values): Promise<ReactNode> {
  const agent = text("agent");
  const counts = await api.call("POST /v1/screenings", { body: { agent, dry_run: true } });
  return (
    <DialogForm submit="Apply" danger action={() => apply(agent)}>
      <Notice tone="unknown">{describeApplied(counts, false)}</Notice>
      <p>What is masked or dropped cannot be brought back.</p>
    </DialogForm>
  );
}

export const ApplyPolicies = (): ReactNode => (
  <FormButton
    calls="POST /v1/screenings"
    label="Apply to stored data"
    title="Apply the policies to what is stored"
    className="small"
    submit="Show what would change"
    action={preview}
  >
    <Select label="Whose data" name="agent" choices={[["", "Every agent's"], ...choicesOf(useAgents())]} />
  </FormButton>
);
