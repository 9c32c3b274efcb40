// Finds what is held of a trace, a conversation or a user.
import { sql } from "kysely";
import { userIdOf } from "../../domain/users.ts";
import type { Subject } from "../../keeping/erasure.ts";
import type { TurnSummary } from "../../trajectories/summary.ts";
import { type Db, type Engine, inBatches } from "../engine.ts";
import { feedbackGivenBy, tracesGiving } from "../evaluations.ts";
import { summaryOf } from "../turn-rows.ts";
import { feedbackOn, turnsIn } from "./remove-traces.ts";

export interface Holdings {
  /** Those that lead to the others come last, so that an interrupted erasure can find the rest again. */
  traceIds: string[];
  turns: TurnSummary[];
  ownTurns: number;
  feedbackIds: string[];
  tasks: { agent: string; id: string }[];
}

const traceOf = (trajectoryId: string): string => trajectoryId.slice(0, 32);

async function turnsNaming(db: Db, { type, id, agent }: Subject): Promise<TurnSummary[]> {
  // A memory's user is "channel:sender", where a turn holds the two apart.
  const sender = type === "user" ? id.slice(id.indexOf(":") + 1) : id;
  const rows = await db
    .selectFrom("turns")
    .selectAll()
    .where(type === "user" ? "user_id" : "conversation_id", "in", [id, sender])
    .execute();
  const isNamed = ({ user_id, channel }: TurnSummary): boolean =>
    type !== "user" || user_id === id || userIdOf(channel ?? undefined, sender) === id;
  return rows.map(summaryOf).filter((turn) => (agent ?? turn.agent) === turn.agent && isNamed(turn));
}

/** A user's turns include those without a user, such as a sub-agent's, in a conversation of theirs. */
async function ownTurnIds(db: Db, subject: Subject): Promise<string[]> {
  const named = await turnsNaming(db, subject);
  const talks = subject.type === "user" ? Map.groupBy(named, ({ agent }) => agent) : [];
  const unnamed = [];
  for (const [agent, turns] of talks) {
    const ids = [...new Set(turns.flatMap(({ conversation_id }) => conversation_id ?? []))];
    const find = (batch: string[]): Promise<{ id: string }[]> =>
      db
        .selectFrom("turns")
        .select("id")
        .where("conversation_id", "in", batch)
        .where(sql`agent || ''`, "=", agent)
        .where("user_id", "is", null)
        .execute();
    unnamed.push(await inBatches(ids, find));
  }
  return [...unnamed.flat(), ...named].map(({ id }) => id);
}

/** A user can correct a turn that is not theirs, and only the lesson's evidence says who did. */
async function correctionsBy(db: Db, { id, agent }: Subject): Promise<string[]> {
  const rows = await db
    .selectFrom("lesson_evidence")
    .innerJoin("feedback", "feedback.id", "lesson_evidence.id")
    .select(["feedback.id", "feedback.agent", "user_id"])
    .where("user_id", "is not", null)
    .execute();
  const isTheirs = ({ user_id }: (typeof rows)[number]): boolean => `:${user_id}`.endsWith(`:${id}`);
  return rows.filter((row) => isTheirs(row) && (agent ?? row.agent) === row.agent).map((row) => row.id);
}

/** Feedback that names the subject, which may have come for a turn that never did. */
async function feedbackNaming(db: Db, subject: Subject): Promise<string[]> {
  const { type, id, agent } = subject;
  if (type === "user") return correctionsBy(db, subject);
  const rows = await db
    .selectFrom("feedback")
    .select(["id", "agent"])
    .$if(type === "trace", (query) =>
      query.where("target_type", "in", ["trace_id", "trajectory_id"]).where(sql`substr(target, 1, 32)`, "=", id),
    )
    .$if(type === "conversation", (query) =>
      query.where("target_type", "=", "conversation_id").where("target", "=", id),
    )
    .execute();
  return rows.filter((row) => agent === undefined || row.agent === agent).map((row) => row.id);
}

/** A task outlives its turn under retention, so it is also looked for by its own columns. */
async function minedTasks(db: Db, subject: Subject, traceIds: string[]): Promise<Holdings["tasks"]> {
  const mined = await db
    .selectFrom("tasks")
    .select(["agent", "id", "trajectory_id", "conversation_id", "user_id"])
    .where("trajectory_id", "is not", null)
    .execute();
  const traces = new Set(traceIds);
  const isNamed = (task: (typeof mined)[number]): boolean =>
    subject.type !== "trace" &&
    task[`${subject.type}_id`] === subject.id &&
    (subject.agent ?? task.agent) === task.agent;
  return mined.filter((task) => isNamed(task) || traces.has(traceOf(task.trajectory_id ?? "")));
}

export async function findHoldings(engine: Engine, subject: Subject): Promise<Holdings> {
  const { reader } = engine;
  const own = subject.type === "trace" ? undefined : await ownTurnIds(reader, subject);
  const ownTraces = own ? [...new Set(own.map(traceOf))] : [subject.id];
  const inOwnTraces = await turnsIn(reader, ownTraces);
  const named = await feedbackNaming(reader, subject);
  // An evaluator's trace holds what it said of these turns, and mostly their content too.
  const judging = await tracesGiving(reader, [...(await feedbackOn(engine, reader, inOwnTraces)), ...named]);
  const traceIds = [...new Set([...judging, ...ownTraces])];
  const turns = await turnsIn(reader, traceIds);
  const feedback = [
    await feedbackOn(engine, reader, turns),
    named,
    own ? [] : await feedbackGivenBy(reader, subject.id),
  ];
  return {
    traceIds,
    turns,
    ownTurns: (own ?? inOwnTraces).length,
    feedbackIds: [...new Set(feedback.flat())],
    tasks: await minedTasks(reader, subject, traceIds),
  };
}
