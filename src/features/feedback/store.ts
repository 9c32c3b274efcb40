import { type Insertable, type RawBuilder, type Selectable, type SqlBool, sql } from "kysely";
import type { TurnHeadline } from "../../analysis/trajectory.ts";
import type { Feedback, Source, StoredFeedback, TargetType } from "../../api/feedback.ts";
import { Refusal } from "../../lib/errors.ts";
import { isoOf } from "../../lib/time.ts";
import { type Engine, inBatches } from "../../storage/engine.ts";
import { pageOf } from "../../storage/pages.ts";
import type { Tables } from "../../storage/tables.ts";
import { isErased } from "../../storage/tombstones.ts";

export type TurnIdentity = Pick<
  TurnHeadline,
  "id" | "trace_id" | "agent" | "run_id" | "conversation_id" | "started_at"
>;

export interface FeedbackStore {
  /** False, and nothing changes, when the id is taken. */
  add(feedback: StoredFeedback): Promise<boolean>;
  get(id: string): Promise<Feedback | undefined>;
  /** By trajectory id, in the order it was given. Turns without any are left out. */
  ofTurns(turns: TurnIdentity[]): Promise<Map<string, Feedback[]>>;
  /** The last received first. With `agent`, what was given for that agent or reached one of its turns. */
  list(
    filter: { agent?: string; source?: Source },
    page: { limit: number; cursor?: number },
  ): Promise<{ items: Feedback[]; next_cursor: string | null }>;
  remove(ids: string[]): Promise<void>;
  /**
   * Gives the caller alone the first of these turns that may be judged now. The turn is then closed for `pauseMs`, and
   * for four times as long after each further attempt. Turns are forgotten `forgetMs` after their pause.
   */
  takeForJudging(ids: string[], times: { now: number; pauseMs: number; forgetMs: number }): Promise<string | undefined>;
}

export interface FeedbackStores {
  feedback: FeedbackStore;
}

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

/** The stored turn that a row of feedback is about. */
export const TURN_ID = sql<string | null>`case feedback.target_type
  when 'trajectory_id' then coalesce(
    ${firstTurn(sql`${inOwnTrace} and turns.id = feedback.target`, NEWEST)},
    ${firstTurn(sql`${inOwnTrace} and ${hasAlias(0)}`, NEWEST)})
  when 'response_id' then coalesce(${turnAmong(hasAlias(0))}, ${firstTurn(hasAlias(1), NEWEST)})
  when 'trace_id' then ${turnAmong(inTrace(sql`feedback.target`))}
  when 'run_id' then ${turnAmong(sql`turns.run_id = feedback.target`)}
  else ${firstTurn(sql`turns.conversation_id = feedback.target and ${hadStarted} and not ${isUnseen}`, NEWEST)} end`;

const reachedAgent = (agent: string): RawBuilder<SqlBool> =>
  sql`exists (select 1 from (select ${TURN_ID} as id) as reached, turns
    where ${inTrace(sql`substr(reached.id, 1, 32)`)} and turns.id = reached.id and turns.agent || '' = ${agent})`;

type Row = Selectable<Tables["feedback"]> & { trajectory_id: string | null };

const feedbackOf = ({ id, agent, target_type, target, source, given_at, detail, trajectory_id }: Row): Feedback => ({
  id,
  agent,
  target: { type: target_type as TargetType, id: target },
  trajectory_id,
  source: source as Source,
  given_at: isoOf(given_at),
  ...JSON.parse(detail),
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

export function feedbackStore(engine: Engine): FeedbackStore {
  const { reader, writer } = engine;
  const rows = reader.selectFrom("feedback").selectAll().select(TURN_ID.as("trajectory_id"));
  return {
    async add(feedback) {
      if (await isErased(reader, feedback))
        throw new Refusal("not_found", "this turn was erased, and takes no feedback");
      const added = await writer
        .insertInto("feedback")
        .values(feedbackRow(feedback))
        .onConflict((conflict) => conflict.column("id").doNothing())
        .returning("id")
        .execute();
      return added.length > 0;
    },
    get: async (id) => (await rows.where("id", "=", id).execute()).map(feedbackOf)[0],
    async ofTurns(turns) {
      const found = await inBatches(turns, (batch) => {
        const targets = batch.flatMap((turn) => [turn.id, turn.trace_id, turn.run_id, turn.conversation_id]);
        const earliest = Math.min(...batch.map(({ started_at }) => Date.parse(started_at)));
        const aliased = reader
          .selectFrom("traces")
          .innerJoin("turn_aliases", "turn_aliases.trace_key", "traces.key")
          .innerJoin("feedback", "feedback.target", "turn_aliases.name")
          .select("feedback.key")
          .where("trace_id", "in", [...new Set(batch.map(({ trace_id }) => trace_id))]);
        const named = reader
          .selectFrom("feedback")
          .select("feedback.key")
          .where("target", "in", [...new Set(targets.filter((target) => target !== null))])
          .where((eb) => eb("target_type", "!=", "conversation_id").or("given_at", ">=", earliest));
        return rows
          .where("key", "in", named.unionAll(aliased))
          .where(TURN_ID, "in", [...new Set(batch.map(({ id }) => id))])
          .orderBy("given_at")
          .orderBy("key")
          .execute();
      });
      return Map.groupBy(found.map(feedbackOf), ({ trajectory_id }) => trajectory_id as string);
    },
    list({ agent, source }, page) {
      let query = rows;
      if (agent !== undefined) {
        query = query.where((eb) => eb("agent", "=", agent).or(eb("agent", "is", null).and(reachedAgent(agent))));
      }
      if (source !== undefined) query = query.where("source", "=", source);
      return pageOf(query, page, feedbackOf);
    },
    async remove(ids) {
      await inBatches(ids, (batch) =>
        writer.transaction().execute(async (tx) => {
          // Lessons were credited with these turns' rewards.
          const turns = tx.selectFrom("feedback").select(TURN_ID.as("turn")).where("feedback.id", "in", batch);
          await tx.updateTable("recalls").set({ due_at: 0 }).where("trajectory_id", "in", turns).execute();
          return tx.deleteFrom("feedback").where("id", "in", batch).execute();
        }),
      );
    },
    takeForJudging: (ids, { now, pauseMs, forgetMs }) =>
      engine.exclusively("judging", async (tx) => {
        await tx
          .deleteFrom("judge_attempts")
          .where("retry_at", "<", now - forgetMs)
          .execute();
        const found = await inBatches(ids, (batch) =>
          tx.selectFrom("judge_attempts").selectAll().where("trajectory_id", "in", batch).execute(),
        );
        const attempts = new Map(found.map((attempt) => [attempt.trajectory_id, attempt]));
        const id = ids.find((one) => (attempts.get(one)?.retry_at ?? 0) <= now);
        if (id === undefined) return undefined;
        const last = attempts.get(id);
        const pause_ms = last ? 4 * last.pause_ms : pauseMs;
        const next = { retry_at: now + pause_ms, pause_ms };
        await tx
          .insertInto("judge_attempts")
          .values({ trajectory_id: id, ...next })
          .onConflict((conflict) => conflict.column("trajectory_id").doUpdateSet(next))
          .execute();
        return id;
      }),
  };
}
