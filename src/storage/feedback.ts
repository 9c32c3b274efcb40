// Which turn a row of feedback is about. Spans add feedback through evaluation events, and take it along when they go.
import { type Insertable, type RawBuilder, type Selectable, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import type { TurnSummary } from "../analysis/summary.ts";
import type { Feedback, StoredFeedback } from "../api/feedback.ts";
import { isoOf } from "../lib/time.ts";
import { type Db, inBatches } from "./engine.ts";
import type { Tables } from "./tables.ts";

export type TurnIdentity = Pick<TurnSummary, "id" | "trace_id" | "agent" | "run_id" | "conversation_id" | "started_at">;

const isForAgent = sql`(feedback.agent is null or turns.agent || '' = feedback.agent)`;
const hadStarted = sql`turns.started_at <= feedback.given_at`;
/** Nobody reads these turns' answers, so nobody means them by "the last one". */
const isUnseen = sql`turns.kind in ('heartbeat', 'subagent')`;
const NEWEST = sql`turns.started_at desc, turns.id desc`;

const firstTurn = (condition: RawBuilder<unknown>, order: RawBuilder<unknown>): RawBuilder<unknown> =>
  sql`(select turns.id from turns where ${condition} and ${isForAgent} order by ${order} limit 1)`;

/** An id names its turn whatever the clocks say, so the time only chooses among several. */
const turnAmong = (condition: RawBuilder<unknown>): RawBuilder<unknown> =>
  sql`coalesce(
    ${firstTurn(sql`${condition} and ${hadStarted}`, sql`${isUnseen}, ${NEWEST}`)},
    ${firstTurn(condition, sql`${isUnseen}, turns.started_at, turns.id`)})`;

const inTrace = (traceId: RawBuilder<unknown>): RawBuilder<unknown> =>
  sql`turns.trace_key = (select traces.key from traces where traces.trace_id = ${traceId})`;

const inOwnTrace = inTrace(sql`substr(feedback.target, 1, 32)`);

const hasAlias = (isGuess: 0 | 1): RawBuilder<unknown> =>
  sql`(turns.trace_key, turns.id) in (select turn_aliases.trace_key, turn_id from turn_aliases
    where turn_aliases.name = feedback.target and is_guess = ${sql.lit(isGuess)})`;

/** The stored turn that a row of feedback is about. traces/assess.ts keeps it in the row's `turn_id`. */
export const TURN_ID = sql<string | null>`case feedback.target_type
  when 'trajectory_id' then coalesce(
    ${firstTurn(sql`${inOwnTrace} and turns.id = feedback.target`, NEWEST)},
    ${firstTurn(sql`${inOwnTrace} and ${hasAlias(0)}`, NEWEST)})
  when 'response_id' then coalesce(${turnAmong(hasAlias(0))}, ${firstTurn(hasAlias(1), NEWEST)})
  when 'trace_id' then ${turnAmong(inTrace(sql`feedback.target`))}
  when 'run_id' then ${turnAmong(sql`turns.run_id = feedback.target`)}
  else ${firstTurn(sql`turns.conversation_id = feedback.target and ${hadStarted} and not ${isUnseen}`, NEWEST)} end`;

export const reachedAgent = (agent: string): RawBuilder<SqlBool> =>
  sql`exists (select 1 from turns where ${inTrace(sql`substr(feedback.turn_id, 1, 32)`)}
    and turns.id = feedback.turn_id and turns.agent || '' = ${agent})`;

type Row = Selectable<Tables["feedback"]>;

export const feedbackOf = (row: Row): Feedback => ({
  id: row.id,
  agent: row.agent,
  target: { type: row.target_type, id: row.target },
  trajectory_id: row.turn_id,
  source: row.source,
  given_at: isoOf(row.given_at),
  ...JSON.parse(row.detail),
});

export function feedbackRow(feedback: StoredFeedback): Insertable<Tables["feedback"]> {
  const { id, agent, target, source, given_at, user_id = null, ...detail } = feedback;
  return {
    id,
    agent,
    target_type: target.type,
    target: target.id,
    source,
    given_at: Date.parse(given_at),
    user_id,
    detail: JSON.stringify(detail),
  };
}

export const feedbackRows = (db: Db): SelectQueryBuilder<Tables, "feedback", Row> =>
  db.selectFrom("feedback").selectAll();

/** The keys of all feedback that may be about one of these turns, of which there are 1,000 at most. */
export function feedbackNear(db: Db, turns: TurnIdentity[]): SelectQueryBuilder<Tables, "feedback", { key: number }> {
  const targets = turns.flatMap((turn) => [turn.id, turn.trace_id, turn.run_id, turn.conversation_id]);
  const earliest = Math.min(...turns.map(({ started_at }) => Date.parse(started_at)));
  const aliased = db
    .selectFrom("traces")
    .innerJoin("turn_aliases", "turn_aliases.trace_key", "traces.key")
    .innerJoin("feedback", "feedback.target", "turn_aliases.name")
    .select("feedback.key")
    .where("trace_id", "in", [...new Set(turns.map(({ trace_id }) => trace_id))]);
  return db
    .selectFrom("feedback")
    .select("feedback.key")
    .where("target", "in", [...new Set(targets.filter((target) => target !== null))])
    .where((eb) => eb("target_type", "!=", "conversation_id").or("given_at", ">=", earliest))
    .unionAll(aliased);
}

/** By turn, in the order it was given. Turns without any are left out. */
export async function feedbackOfTurns(db: Db, turns: { id: string }[]): Promise<Map<string, Feedback[]>> {
  const found = await inBatches([...new Set(turns.map(({ id }) => id))], (ids) =>
    feedbackRows(db).where("turn_id", "in", ids).orderBy("given_at").orderBy("key"),
  );
  return Map.groupBy(found.map(feedbackOf), ({ trajectory_id }) => trajectory_id as string);
}
