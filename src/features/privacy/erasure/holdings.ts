// Finds what is held of a trace, a conversation or a user.
import { sql } from "kysely";
import type { TurnSummary } from "../../../analysis/summary.ts";
import { senderOf } from "../../../model/users.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import { findEvaluations } from "../../../storage/traces/evaluations.ts";
import { turnsIn } from "../../../storage/traces/find.ts";
import { feedbackOn } from "../../../storage/traces/remove.ts";
import { ownFeedback } from "./own-feedback.ts";
import { findOwnTraces, type OwnTraces } from "./own-traces.ts";
import type { Sought } from "./person.ts";

export interface Holdings {
  own: OwnTraces;
  /** The own traces, and those of evaluators. */
  traceIds: string[];
  turns: TurnSummary[];
  ownTurns: number;
  feedbackIds: string[];
  tasks: { agent: string; id: string }[];
}

/** A task outlives its turn under retention, so it is also looked for by its own columns. */
async function minedTasks(
  db: Db,
  sought: Sought,
  own: OwnTraces,
  traceIds: string[],
  turns: TurnSummary[],
): Promise<Holdings["tasks"]> {
  const traceId = sql<string>`substr(trajectory_id, 1, 32)`;
  const mined = await db
    .selectFrom("tasks")
    .leftJoin("traces", (join) => join.on("traces.trace_id", "=", traceId))
    .select(["agent", "id", "conversation_id", "user_id", "traces.key as trace_key", traceId.as("trace_id")])
    .where("trajectory_id", "is not", null)
    .execute();
  const traces = new Set(traceIds);
  const talks = new Set(own.conversations.map(({ agent, id }) => JSON.stringify([agent, id])));
  function isNamed({ agent, conversation_id, user_id, trace_key }: (typeof mined)[number]): boolean {
    if (sought.type === "trace" || (sought.agent ?? agent) !== agent) return false;
    if (sought.type === "conversation") return conversation_id === sought.id;
    if (user_id === null) return talks.has(JSON.stringify([agent, conversation_id]));
    // A task knows only the sender. While its turn is stored, that says on which channel.
    return trace_key === null && sought.names.some((name) => user_id === name || user_id === senderOf(name));
  }
  // A task's history and checks come from the other turns of its conversation.
  const quoting = new Set(turns.flatMap(({ agent, conversation_id: id }) => (id ? JSON.stringify([agent, id]) : [])));
  return mined.filter(
    (task) =>
      isNamed(task) || traces.has(task.trace_id) || quoting.has(JSON.stringify([task.agent, task.conversation_id])),
  );
}

export async function findHoldings(engine: Engine, sought: Sought): Promise<Holdings> {
  const { reader } = engine;
  const own = await findOwnTraces(reader, sought);
  const ownTraces = [...own.implied, ...own.named];
  const inOwnTraces = await turnsIn(reader, ownTraces);
  const named = await ownFeedback(reader, sought, own);
  // An evaluator's trace holds what it said of these turns, and mostly their content too.
  const judging = await findEvaluations(reader, "feedback_id", [...(await feedbackOn(reader, inOwnTraces)), ...named]);
  const traceIds = [...new Set([...judging.map(({ trace_id }) => trace_id), ...ownTraces])];
  const turns = await turnsIn(reader, traceIds);
  const given = await findEvaluations(reader, "trace_id", sought.type === "trace" ? [sought.id] : []);
  const feedback = [await feedbackOn(reader, turns), named, given.map(({ feedback_id }) => feedback_id)];
  return {
    own,
    traceIds,
    turns,
    ownTurns: inOwnTraces.filter(own.isOwn).length,
    feedbackIds: [...new Set(feedback.flat())],
    tasks: await minedTasks(reader, sought, own, traceIds, turns),
  };
}
