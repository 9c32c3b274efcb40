import { type ReactNode, useState } from "react";
import type { Applied } from "../../api/privacy.ts";
import { describeApplied } from "../../api/privacy-text.ts";
import { api } from "../api/client.ts";
import { useAgents } from "../api/queries.ts";
import { DialogButton, Done } from "../components/dialog.tsx";
import { choicesOf, Form, Select, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";

const screen = (body: { agent?: string; dry_run?: boolean }): Promise<Applied> =>
  api.call("POST /v1/screenings", { body });

function Steps({ close }: { close(): void }): ReactNode {
  const agents = useAgents();
  const [preview, setPreview] = useState<{ agent?: string; counts: Applied }>();
  const [applied, setApplied] = useState<Applied>();
  async function count({ text }: Values): Promise<void> {
    const agent = text("agent");
    setPreview({ agent, counts: await screen({ agent, dry_run: true }) });
  }
  if (applied) {
    return (
      <Done close={close}>
        <Notice tone="ok">{describeApplied(applied, true)}</Notice>
      </Done>
    );
  }
  return preview ? (
    <Form
      key="confirm"
      submit="Apply"
      danger
      action={() => screen({ agent: preview.agent }).then(setApplied)}
      onCancel={close}
    >
      <Notice tone="unknown">{describeApplied(preview.counts, false)}</Notice>
      <p>What is masked or dropped cannot be brought back.</p>
    </Form>
  ) : (
    <Form submit="Show what would change" action={count} onCancel={close}>
      <Select label="Whose data" name="agent" choices={[["", "Every agent's"], ...choicesOf(agents)]} />
    </Form>
  );
}

export const ApplyPolicies = (): ReactNode => (
  <DialogButton label="Apply to stored data" title="Apply the policies to what is stored" className="small">
    {(close) => <Steps close={close} />}
  </DialogButton>
);
