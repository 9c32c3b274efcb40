import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { Subject } from "../../api/privacy.ts";
import type { TurnOutline } from "../../api/turns.ts";
import { personOf } from "../../model/users.ts";
import { queryClient } from "../api/queries.ts";
import { type Choices, Select, type Values } from "../components/form.tsx";
import { EraseButton } from "./erasure.tsx";

interface Offer {
  label: string;
  subject: Subject;
}

/** A channel's sender is one person under every agent. Other ids can mean someone else under another agent. */
function subjectsOf({ trace_id, conversation_id, user_id, channel, agent }: TurnOutline): Record<string, Offer> {
  const offers: Record<string, Offer> = {
    trace: { label: `Its trace, ${trace_id}`, subject: { type: "trace", id: trace_id } },
  };
  if (conversation_id) {
    const subject = { type: "conversation", id: conversation_id, agent } as const;
    offers.conversation = { label: `Its conversation, ${conversation_id}`, subject };
  }
  if (!user_id) return offers;
  const person = personOf(channel, user_id);
  const label = `Its user, ${person}`;
  if (person !== user_id) return { ...offers, user: { label, subject: { type: "user", id: person } } };
  const subject = { type: "user", id: `:${user_id}` } as const;
  return {
    ...offers,
    user: { label: `${label}, under ${agent}`, subject: { ...subject, agent } },
    everywhere: { label: `${label}, under every agent`, subject },
  };
}

export function EraseTurn({ turn, list }: { turn: TurnOutline; list: string }): ReactNode {
  const navigate = useNavigate();
  const subjects = subjectsOf(turn);
  const choices: Choices = Object.entries(subjects).map(([name, { label }]) => [name, label]);
  const subjectOf = ({ text }: Values): Subject => (subjects[text("type") ?? "trace"] as Offer).subject;
  async function leave(): Promise<void> {
    await navigate(list, { replace: true, flushSync: true });
    queryClient.removeQueries({ type: "inactive" });
  }
  return (
    <EraseButton label="Erase" title="Erase this turn" subjectOf={subjectOf} onErased={leave}>
      <Select label="What goes with it" name="type" choices={choices} />
    </EraseButton>
  );
}
