import { type ReactNode, useState } from "react";
import { describeConcern, OVERTAKEN } from "../../api/release-text.ts";
import type { Concern, ReleaseView } from "../../api/releases.ts";
import { api } from "../api/client.ts";
import { DialogButton } from "../components/dialog.tsx";
import { Checkbox, Form, Group, TextArea, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";
import { fullSentence, sentence } from "../lib/format.ts";
import { ReleaseDiff } from "./release-diff.tsx";
import { FailedGates } from "./release-evidence.tsx";

const Reason = ({ required }: { required?: boolean }): ReactNode => (
  <TextArea
    label="Reason"
    name="reason"
    maxLength={2000}
    required={required}
    hint={`${required ? "" : "Optional. "}It goes in the audit log.`}
  />
);

const Overtaken = (): ReactNode => (
  <Notice tone="unknown">
    The active release changed after you opened this. Close it and look at the changes again.
  </Notice>
);

interface Candidate {
  release: ReleaseView;
  active: ReleaseView | null;
}

function Approval({ close, ...current }: Candidate & { close(): void }): ReactNode {
  // What the operator saw on opening this. If another release goes live meanwhile, the service refuses.
  const [{ release, active }] = useState(current);
  const { id, agent, digest, generation, concerns, verdict } = release;
  async function approve({ text, all }: Values): Promise<void> {
    const acknowledge = all("acknowledge") as Concern[];
    const body = { digest, expected_generation: generation, acknowledge, reason: text("reason") };
    await api.call("POST /v1/releases/:id/approve", { params: { id }, body });
    close();
  }
  return (
    <Form submit="Approve and activate" action={approve} onCancel={close}>
      <p>
        It becomes the active release of <b>{agent}</b>, which takes it up at its next check. You can roll it back.
      </p>
      {release.base_generation !== generation && <Notice tone="unknown">{fullSentence(OVERTAKEN)}</Notice>}
      <ReleaseDiff agent={agent} from={active} to={release} />
      <FailedGates verdict={verdict} />
      {concerns.length > 0 && (
        <Group legend="I approve it although" name="acknowledge">
          {concerns.map((concern) => (
            <Checkbox
              key={concern}
              name="acknowledge"
              value={concern}
              required
              label={sentence(describeConcern(concern, verdict))}
            />
          ))}
        </Group>
      )}
      {current.release.generation !== generation && <Overtaken />}
      <Reason required={concerns.length > 0} />
    </Form>
  );
}

export const Approve = (candidate: Candidate): ReactNode => (
  <DialogButton label="Approve" className="primary" title="Approve this release">
    {(close) => <Approval {...candidate} close={close} />}
  </DialogButton>
);

export const Reject = ({ release: { id } }: { release: ReleaseView }): ReactNode => (
  <DialogButton label="Reject" title="Reject this candidate">
    {(close) => (
      <Form
        submit="Reject it"
        danger
        onCancel={close}
        action={({ text }) =>
          api.call("POST /v1/releases/:id/reject", { params: { id }, body: { reason: text("reason") } }).then(close)
        }
      >
        <p>The agent is not affected. A rejected candidate cannot be approved later.</p>
        <Reason />
      </Form>
    )}
  </DialogButton>
);

interface Move {
  agent: string;
  generation: number;
  from: ReleaseView | null;
  to: ReleaseView | null;
}

function RollbackForm({ move, close }: { move: Move; close(): void }): ReactNode {
  const [{ agent, generation, from, to }] = useState(move);
  async function rollBack({ text }: Values): Promise<void> {
    const body = { to: to?.id ?? null, expected_generation: generation, reason: text("reason") };
    const { changed } = await api.call("POST /v1/agents/:agent/rollback", { params: { agent }, body });
    if (!changed) throw new Error("someone else has already made this change, so nothing was done");
    close();
  }
  return (
    <Form submit="Roll back now" danger action={rollBack} onCancel={close}>
      <p>
        <b>{agent}</b> returns to {to ? <code>{to.id}</code> : "its own prompt and model"}.
      </p>
      <ReleaseDiff agent={agent} from={from} to={to} />
      {move.generation !== generation && <Overtaken />}
      <Reason />
    </Form>
  );
}

export const RollBack = ({ label, ...move }: Move & { label: string }): ReactNode => (
  <DialogButton label={label} title="Roll back">
    {(close) => <RollbackForm move={move} close={close} />}
  </DialogButton>
);
