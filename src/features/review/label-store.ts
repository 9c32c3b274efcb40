// Labels, each of which is a piece of ordinary feedback.
import type { Feedback, StoredFeedback } from "../../api/feedback.ts";
import type { ClaimInput, ReviewLabel } from "../../api/review.ts";
import type { ReviewVerdict } from "../../model/review.ts";
import { type Db, type Engine, inBatches } from "../../storage/engine.ts";
import { feedbackOf, feedbackOfTurns, feedbackRows } from "../../storage/feedback.ts";
import { addFeedback, isModelJudgement, withdrawFeedback } from "../feedback/index.ts";
import { type Claimed, claim, leave, requireOwn, type Seat, skip } from "./leases.ts";
import { changeReview } from "./queue-store.ts";

const MAX_COMPARED = 10_000;
/** The kind of the jobs that ask the judge about a labelled turn. One that failed stays, finished. */
export const JUDGING = "review-judge";

export interface JudgedLabel {
  turn_id: string;
  agent: string;
  reviewer: string;
  verdict: ReviewVerdict;
  judgement: Feedback | undefined;
  judging: "waiting" | "failed" | undefined;
}

export interface LabelStore {
  claim(seat: Seat, wanted: ClaimInput): Promise<Claimed>;
  skip(seat: Seat, turnId: string): Promise<void>;
  /** Adds the feedback in place of the reviewer's earlier label, unless that says the same. */
  put(seat: Seat, turnId: string, verdict: ReviewVerdict, feedback: StoredFeedback): Promise<void>;
  get(turnId: string): Promise<ReviewLabel | undefined>;
  agentOf(queueId: string, turnId: string): Promise<string | undefined>;
  labelledAmong(turnIds: string[]): Promise<Set<string>>;
  /** The last labelled first. */
  judged(which: { agent?: string; queue?: string; turnId?: string }): Promise<JudgedLabel[]>;
}

async function readLabel(db: Db, turnId: string): Promise<ReviewLabel | undefined> {
  const label = await db.selectFrom("review_labels").selectAll().where("turn_id", "=", turnId).executeTakeFirst();
  const row = label && (await feedbackRows(db).where("id", "=", label.feedback_id).executeTakeFirst());
  if (!label || !row) return undefined;
  const tasks = db.selectFrom("tasks").select("id").where("agent", "=", label.agent);
  const task = await tasks.where("trajectory_id", "=", turnId).executeTakeFirst();
  const { comment, correction } = feedbackOf(row);
  return { verdict: label.verdict, comment, correction, feedback_id: row.id, task_id: task?.id ?? null };
}

async function readJudged(
  db: Db,
  { agent, queue, turnId }: Parameters<LabelStore["judged"]>[0],
): Promise<JudgedLabel[]> {
  let query = db
    .selectFrom("review_labels as label")
    .leftJoin("jobs", (join) => join.onRef("jobs.id", "=", "label.turn_id").on("jobs.kind", "=", JUDGING))
    .select(["label.turn_id", "label.agent", "label.reviewer", "label.verdict", "jobs.id as job", "jobs.due_at"]);
  if (agent !== undefined) query = query.where("label.agent", "=", agent);
  if (turnId !== undefined) query = query.where("label.turn_id", "=", turnId);
  if (queue !== undefined)
    query = query.where(
      "label.turn_id",
      "in",
      db.selectFrom("review_items").select("turn_id").where("queue_id", "=", queue),
    );
  const rows = await query.orderBy("label.key", "desc").limit(MAX_COMPARED).execute();
  const feedback = await feedbackOfTurns(
    db,
    rows.map(({ turn_id }) => ({ id: turn_id })),
  );
  return rows.map(({ job, due_at, ...label }) => ({
    ...label,
    judgement: feedback.get(label.turn_id)?.findLast(isModelJudgement),
    judging: job === null ? undefined : due_at === null ? "failed" : "waiting",
  }));
}

export function labelStore(engine: Engine): LabelStore {
  const { reader } = engine;
  return {
    claim: (seat, wanted) => changeReview(engine, (tx) => claim(tx, seat, wanted)),
    skip: (seat, turnId) => changeReview(engine, (tx) => skip(tx, seat, turnId)),
    put: (seat, turn_id, verdict, feedback) =>
      changeReview(engine, async (tx) => {
        const [item, old] = [await requireOwn(tx, seat, turn_id), await readLabel(tx, turn_id)];
        if (old?.verdict !== verdict || old.comment !== feedback.comment || old.correction !== feedback.correction) {
          if (old) await withdrawFeedback(engine, tx, old.feedback_id);
          await addFeedback(engine, tx, feedback);
          const label = { turn_id, feedback_id: feedback.id, agent: item.agent, reviewer: seat.reviewer, verdict };
          await tx.insertInto("review_labels").values(label).execute();
        }
        await leave(tx, seat, item, "labelled");
      }),
    get: (turnId) => readLabel(reader, turnId),
    async agentOf(queue_id, turn_id) {
      const items = reader.selectFrom("review_items").select("agent");
      return (await items.where((eb) => eb.and({ queue_id, turn_id })).executeTakeFirst())?.agent;
    },
    async labelledAmong(turnIds) {
      const labels = reader.selectFrom("review_labels").select("turn_id");
      const rows = await inBatches(turnIds, (ids) => labels.where("turn_id", "in", ids));
      return new Set(rows.map(({ turn_id }) => turn_id));
    },
    judged: (which) => readJudged(reader, which),
  };
}
