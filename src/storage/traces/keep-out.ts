// Keeps out the spans of an erased trace, and those of an erased user or conversation from before the erasure.

import type { Derived } from "../../analysis/derived.ts";
import type { Mention } from "../../analysis/mentions.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import { personOf } from "../../model/users.ts";
import { changeTraces, type Db, type Engine, inBatches } from "../engine.ts";
import { addTombstones, type Dated, erasedAmong, inService, tombstonesOfFeedback } from "../tombstones.ts";
import { noteUnwiped } from "../wiping.ts";
import { removeTraces } from "./remove.ts";

/** A whole trace, or the part that one request holds. `owner` is the agent that the sender's key is bound to. */
export type Part = Partial<Derived> & { traceId: string; owner?: string | null };

function under(type: "user" | "conversation", id: string, scopes: string[], endedAt: number): Dated[] {
  return [...scopes, null].map((scope) => [[type, id, scope], endedAt]);
}

function tombstonesOfTurn(turn: TurnSummary): Dated[] {
  const { user_id, channel, conversation_id, agent, complete } = turn;
  const endedAt = Date.parse(turn.started_at) + turn.duration_ms;
  const scopes = complete ? [agent] : [agent, inService(agent)];
  const tombstones = user_id === null ? [] : under("user", personOf(channel, user_id), scopes, endedAt);
  if (conversation_id === null) return tombstones;
  // Until its root has come, a turn may yet be another user's.
  if (user_id === null && complete) tombstones.push([["unclaimed", conversation_id, agent], endedAt]);
  return [...tombstones, ...under("conversation", conversation_id, scopes, endedAt)];
}

const tombstonesOfMention = ({ type, id, channel, agent, ended_at }: Mention): Dated[] =>
  under(type, type === "user" ? personOf(channel, id) : id, [inService(agent)], ended_at);

const tombstonesOf = ({ traceId, turns = [], mentions = [], feedback = [] }: Part): Dated[] => [
  [["trace", traceId], 0],
  ...turns.flatMap(tombstonesOfTurn),
  ...mentions.flatMap(tombstonesOfMention),
  ...feedback.flatMap(tombstonesOfFeedback),
];

export const markTracesErased = (tx: Db, traceIds: string[]): Promise<void> =>
  addTombstones(
    tx,
    traceIds.map((id) => ["trace", id]),
  );

/** Gives the parts that must not be stored, and removes what came earlier of their traces. Needs `changeTraces`. */
async function keepOutErased<T extends Part>(engine: Engine, tx: Db, parts: T[]): Promise<Set<T>> {
  const erased = await erasedAmong(tx, parts, tombstonesOf);
  if (erased.size === 0) return erased;
  const chunks = await inBatches([...new Set(erased.values().map(({ traceId }) => traceId))], (ids) =>
    tx
      .selectFrom("traces")
      .innerJoin("span_chunks", "trace_key", "traces.key")
      .select(["trace_id", "owner"])
      .distinct()
      .where("trace_id", "in", ids),
  );
  const stored = Map.groupBy(chunks, ({ trace_id }) => trace_id);
  // An agent's own key cannot take with it what others sent.
  const takesTrace = ({ traceId, owner }: T): boolean =>
    !owner || (stored.get(traceId) ?? []).every((chunk) => chunk.owner === owner);
  const going = new Set([...erased].filter(takesTrace).map(({ traceId }) => traceId));
  await markTracesErased(tx, [...going]);
  await inBatches([...going.intersection(stored)], async (traceIds) => {
    await removeTraces(engine, tx, traceIds);
    return [await noteUnwiped(tx)];
  });
  return new Set(parts.filter((part) => erased.has(part) || going.has(part.traceId)));
}

/** Writes the parts that were not erased, beside other such writes. Only removing needs the traces to itself. */
export async function writeUnlessErased<T extends Part, Result>(
  engine: Engine,
  partsOf: (tx: Db) => Promise<T[]>,
  write: (tx: Db, kept: T[]) => Promise<Result>,
): Promise<Result> {
  const written = await engine.alongside("traces", async (tx) => {
    const parts = await partsOf(tx);
    return (await erasedAmong(tx, parts, tombstonesOf)).size === 0 && { result: await write(tx, parts) };
  });
  if (written) return written.result;
  return changeTraces(engine, async (tx) => {
    const parts = await partsOf(tx);
    const erased = await keepOutErased(engine, tx, parts);
    return write(
      tx,
      parts.filter((part) => !erased.has(part)),
    );
  });
}
