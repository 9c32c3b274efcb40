import { type ReactNode, useState } from "react";
import { describeConcern, OVERTAKEN } from "../../api/release-text.ts";
import type { Concern, ReleaseView } from "../../api/releases.ts";
import { api } from "../api/client.ts";
import { DialogButton, DialogForm, FormButton } from "../components/dialog.tsx";
import { Checkboxes, TextArea, type Values } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";
import { fullSentence, sentence } from "../lib/format.ts";
import { ReleaseDiff } from "./release-diff.tsx";
import { FailedGates } from "./release-evidence.tsx";
import { MarginWarning } from "./release-parts.tsx";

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

function Approval(current: Candidate): ReactNode {
  // What the operator saw on opening this. If another release goes live meanwhile, the service refuses.
  const [{ release, active }] = useState(current);
  const { id, agent, digest, generation, concerns, verdict } = release;
  async function approve({ text, all }: Values): Promise<void> {
    const acknowledge = all("acknowledge") as Concern[];
    const body = { digest, expected_generation: generation, acknowledge, reason: text("reason") };
    await api.call("POST /v1/releases/:id/approve", { params: { id }, body });
  }
  return (
    <DialogForm submit="Approve and activate" action={approve}>
      <p>
        It becomes the active release of <b>{agent}</b>, which takes it up at its next check. You can roll it back.
      </p>
      {release.base_generation !== generation && <Notice tone="unknown">{fullSentence(OVERTAKEN)}</Notice>}
      <ReleaseDiff agent={agent} from={active} to={release} />
      <MarginWarning verdict={verdict} />
      <FailedGates verdict={verdict} />
      {concerns.length > 0 && (
        <Checkboxes
          legend="I approve it although"
          name="acknowledge"
          required
          choices={concerns.map((concern) => [concern, sentence(describeConcern(concern, verdict))])}
        />
      )}
      {current.release.generation !== generation && <Overtaken />}
      <Reason required={concerns.length > 0} />
    </DialogForm>
  );
}

export const Approve = (candidate: Candidate): ReactNode => (
  <DialogButton calls="POST /v1/releases/:id/approve" label="Approve" className="primary" title="Approve this release">
    <Approval {...candidate} />
  </DialogButton>
);

export const Reject = ({ release: { id } }: { release: ReleaseView }): ReactNode => (
  <FormButton
    calls="POST /v1/releases/:id/reject"
    label="Reject"
    title="Reject this candidate"
    submit="Reject it"
    danger
    action={({ text }) =>
      api.call("POST /v1/releases/:id/reject", { params: { id }, body: { reason: text("reason") } })
    }
  >
    <p>The agent is not affected. A rejected candidate cannot be approved later.</p>
    <Reason />
  </FormButton>
);

interface Move {
  agent: string;
  generation: number;
  from: ReleaseView | null;
  to: ReleaseView | null;
}

function RollbackForm(move: Move): ReactNode {
  const [{ agent, generation, from, to }] = useState(move);
  async function rollBack({ text }: Values): Promise<void> {
    const body = { to: to?.id ?? null, expected_generation: generation, reason: text("reason") };
    const { changed } = await api.call("POST /v1/agents/:agent/rollback", { params: { agent }, body });
    if (!changed) throw new Error("someone else has already made this change, so nothing was done");
  }
  return (
    <DialogForm submit="Roll back now" danger action={rollBack}>
      <p>
        <b>{agent}</b> returns to {to ? <code>{to.id}</code> : "its own prompt and model"}.
      </p>
      <ReleaseDiff agent={agent} from={from} to={to} />
      {move.generation !== generation && <Overtaken />}
      <Reason />
    </DialogForm>
  );
}

export const RollBack = ({ label, ...move }: Move & { label: string }): ReactNode => (
  <DialogButton calls="POST /v1/agents/:agent/rollback" label={label} title="Roll back">
    <RollbackForm {...move} />
  </DialogButton>
);
