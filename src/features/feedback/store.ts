import type { Feedback, Source, StoredFeedback } from "../../api/feedback.ts";
import { Refusal } from "../../lib/errors.ts";
import type { Db, Engine } from "../../storage/engine.ts";
import {
  feedbackOf,
  feedbackOfTurns,
  feedbackRow,
  feedbackRows,
  reachedAgent,
  type TurnIdentity,
} from "../../storage/feedback.ts";
import { type Page, type PageRequest, pageOf } from "../../storage/pages.ts";
import { isErased } from "../../storage/tombstones.ts";
import { assessFeedback, removeFeedback } from "../../storage/traces/assess.ts";
import { lockTurns } from "../../storage/traces/turn-rows.ts";

export interface FeedbackStore {
  /** False, and nothing changes, when the id is taken. */
  add(feedback: StoredFeedback): Promise<boolean>;
  get(id: string): Promise<Feedback | undefined>;
  /** By trajectory id, in the order it was given. Turns without any are left out. */
  ofTurns(turns: TurnIdentity[]): Promise<Map<string, Feedback[]>>;
  /** The last received first. With `agent`, what was given for that agent or reached one of its turns. */
  list(filter: { agent?: string; source?: Source }, page: PageRequest): Promise<Page<Feedback>>;
  remove(id: string): Promise<void>;
}

export interface FeedbackStores {
  feedback: FeedbackStore;
}

/** In a transaction. False, and nothing changes, when the id is taken. */
export async function addFeedback(engine: Engine, tx: Db, feedback: StoredFeedback): Promise<boolean> {
  await lockTurns(engine, tx);
  const insert = tx.insertInto("feedback").values(feedbackRow(feedback));
  const added = await insert
    .onConflict((conflict) => conflict.column("id").doNothing())
    .returning("id")
    .execute();
  await assessFeedback(engine, tx, [feedback.id]);
  return added.length > 0;
}

/** In a transaction. */
export async function withdrawFeedback(engine: Engine, tx: Db, id: string): Promise<void> {
  await lockTurns(engine, tx);
  // Lessons were credited with this turn's reward.
  const turn = tx.selectFrom("feedback").select("turn_id").where("feedback.id", "=", id);
  await tx.updateTable("recalls").set({ due_at: 0 }).where("trajectory_id", "in", turn).execute();
  await removeFeedback(engine, tx, [id]);
}

export function feedbackStore(engine: Engine): FeedbackStore {
  const { reader, writer } = engine;
  const rows = feedbackRows(reader);
  return {
    async add(feedback) {
      if (await isErased(reader, feedback))
        throw new Refusal("not_found", "this turn was erased, and takes no feedback");
      return writer.transaction().execute((tx) => addFeedback(engine, tx, feedback));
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
    remove: (id) => writer.transaction().execute((tx) => withdrawFeedback(engine, tx, id)),
  };
}
