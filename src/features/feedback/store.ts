import type { Feedback, Source, StoredFeedback } from "../../api/feedback.ts";
import { Refusal } from "../../lib/errors.ts";
import { type Engine, inBatches } from "../../storage/engine.ts";
import {
  feedbackOf,
  feedbackOfTurns,
  feedbackRow,
  feedbackRows,
  reachedAgent,
  TURN_ID,
  type TurnIdentity,
} from "../../storage/feedback.ts";
import { type Page, type PageRequest, pageOf } from "../../storage/pages.ts";
import { isErased } from "../../storage/tombstones.ts";

interface FeedbackStore {
  /** False, and nothing changes, when the id is taken. */
  add(feedback: StoredFeedback): Promise<boolean>;
  get(id: string): Promise<Feedback | undefined>;
  /** By trajectory id, in the order it was given. Turns without any are left out. */
  ofTurns(turns: TurnIdentity[]): Promise<Map<string, Feedback[]>>;
  /** The last received first. With `agent`, what was given for that agent or reached one of its turns. */
  list(filter: { agent?: string; source?: Source }, page: PageRequest): Promise<Page<Feedback>>;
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

export function feedbackStore(engine: Engine): FeedbackStore {
  const { reader, writer } = engine;
  const rows = feedbackRows(reader);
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
    ofTurns: (turns) => feedbackOfTurns(reader, turns),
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
