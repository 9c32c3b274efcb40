// The users and conversations that a trace names and none of its turns has, so that erasure finds those too.

import { SPANWHEEL } from "../model/attributes.ts";
import { millisecondsOf, type Span } from "../otlp/span.ts";
import { type Delivery, statedAgent } from "./derive.ts";
import { conversationOn, label, USER_KEYS, userOn } from "./identity.ts";
import { isRecord } from "./log-records.ts";
import { indexedName, serviceOf } from "./outline.ts";
import type { TurnSummary } from "./summary.ts";

export interface Mention {
  type: "user" | "conversation";
  id: string;
  channel: string | null;
  /** In a trace that names no agent, the service. */
  agent: string;
  /** When the first span that names it ended. */
  ended_at: number;
}

/** Coding agents name the account that is signed in so. */
const ALSO_NAMED_BY = [...USER_KEYS, "user.email", "user.account_id"];

/** A span can name its user twice, as by an account's id and by a login. */
function usersOn(span: Span): string[] {
  const surest = userOn(span);
  if (surest === undefined && !isRecord(span)) return [];
  const holders = [span.attributes, span.resource.attributes];
  const named = holders.flatMap((attributes) => ALSO_NAMED_BY.flatMap((key) => label(attributes.get(key)) ?? []));
  return surest === undefined ? named : [surest, ...named];
}

export function mentionsOf(deliveries: Delivery[], turns: TurnSummary[]): Mention[] {
  const users = new Set(turns.map(({ user_id }) => user_id));
  const mentions = new Map<string, Mention>();

  function note(type: Mention["type"], id: string, span: Span, owner: string | null): void {
    const channel = label(span.attributes.get(SPANWHEEL.channel)) ?? turns[0]?.channel ?? null;
    const agent = indexedName(owner ?? statedAgent(span) ?? turns[0]?.agent ?? serviceOf(span));
    const key = JSON.stringify([type, id, channel, agent]);
    const ended_at = Math.min(millisecondsOf(span.endNs), mentions.get(key)?.ended_at ?? Infinity);
    mentions.set(key, { type, id, channel, agent, ended_at });
  }

  for (const { owner, spans } of deliveries) {
    for (const span of spans) {
      for (const user of usersOn(span)) if (!users.has(user)) note("user", user, span, owner);
      // Where there are turns, they say what the conversation is. Another id is that of a session around many.
      const conversation = turns.length === 0 ? conversationOn(span) : undefined;
      if (conversation !== undefined) note("conversation", conversation, span, owner);
    }
  }
  return [...mentions.values()];
}
