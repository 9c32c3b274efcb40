// Keeps out the spans of an erased trace, and those of an erased user or conversation from before the erasure.

import type { Mention } from "../../../analysis/mentions.ts";
import type { TurnSummary } from "../../../analysis/summary.ts";
import { personOf } from "../../../model/users.ts";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import type { Derived } from "../../../storage/span-store.ts";
import type { Sought } from "./person.ts";
import { removeTraces } from "./remove-traces.ts";
import { buriedAmong, bury, type Dated, type Grave, gravesOfFeedback, inService } from "./tombstones.ts";
import { noteUnwiped } from "./wiping.ts";

/** A whole trace, or the part that one request holds. `owner` is the agent that the sender's key is bound to. */
type Part = Derived & { traceId: string; owner?: string | null };

function under(type: "user" | "conversation", id: string, scopes: string[], endedAt: number): Dated[] {
  return [...scopes, null].map((scope) => [[type, id, scope], endedAt]);
}

function gravesOfTurn(turn: TurnSummary): Dated[] {
  const { user_id, channel, conversation_id, agent, complete } = turn;
  const endedAt = Date.parse(turn.started_at) + turn.duration_ms;
  const scopes = complete ? [agent] : [agent, inService(agent)];
  const graves = user_id === null ? [] : under("user", personOf(channel, user_id), scopes, endedAt);
  if (conversation_id === null) return graves;
  // Until its root has come, a turn may yet be another user's.
  if (user_id === null && complete) graves.push([["unclaimed", conversation_id, agent], endedAt]);
  return [...graves, ...under("conversation", conversation_id, scopes, endedAt)];
}

const gravesOfMention = ({ type, id, channel, agent, ended_at }: Mention): Dated[] =>
  under(type, type === "user" ? personOf(channel, id) : id, [inService(agent)], ended_at);

const gravesOf = ({ traceId, turns, mentions = [], feedback = [] }: Part): Dated[] => [
  [["trace", traceId], 0],
  ...turns.flatMap(gravesOfTurn),
  ...mentions.flatMap(gravesOfMention),
  ...feedback.flatMap(gravesOfFeedback),
];

export function gravesOfSubject({ type, names, agent, places = [] }: Sought): Grave[] {
  const scopes = agent === undefined ? [null] : [agent, ...places.map(inService)];
  return names.flatMap((name): Grave[] =>
    type === "trace" ? [[type, name]] : scopes.map((scope) => [type, name, scope]),
  );
}

export const buryTraces = (tx: Db, traceIds: string[]): Promise<void> =>
  bury(
    tx,
    traceIds.map((id) => ["trace", id]),
  );

/** Gives the parts that must not be stored, and removes what came earlier of their traces. Needs `changeTraces`. */
export async function keepErased<T extends Part>(engine: Engine, tx: Db, parts: T[]): Promise<Set<T>> {
  const buried = await buriedAmong(tx, parts, gravesOf);
  if (buried.size === 0) return buried;
  const chunks = await inBatches([...new Set(buried.values().map(({ traceId }) => traceId))], (ids) =>
    tx
      .selectFrom("traces")
      .innerJoin("span_chunks", "trace_key", "traces.key")
      .select(["trace_id", "owner"])
      .distinct()
      .where("trace_id", "in", ids)
      .execute(),
  );
  const stored = Map.groupBy(chunks, ({ trace_id }) => trace_id);
  // An agent's own key cannot take with it what others sent.
  const takesTrace = ({ traceId, owner }: T): boolean =>
    !owner || (stored.get(traceId) ?? []).every((chunk) => chunk.owner === owner);
  const going = new Set([...buried].filter(takesTrace).map(({ traceId }) => traceId));
  await buryTraces(tx, [...going]);
  await inBatches([...going.intersection(stored)], async (traceIds) => {
    await removeTraces(engine, tx, traceIds);
    return [await noteUnwiped(tx)];
  });
  return new Set(parts.filter((part) => buried.has(part) || going.has(part.traceId)));
}
