// Which turns each queue holds, and how far reviewers have got.
import { sql } from "kysely";
import type { ReviewQueue } from "../../api/review.ts";
import { Refusal } from "../../lib/errors.ts";
import { isoOf } from "../../lib/time.ts";
import { writeAudit } from "../../storage/audit.ts";
import { countOf, type Db, type Engine, inBatches } from "../../storage/engine.ts";

const MAX_QUEUES = 200;
/** The kind of the jobs that are leases. A job's id is its turn's, so one lease covers every queue. */
export const LEASES = "review";

export interface NewQueue extends Pick<ReviewQueue, "id" | "name" | "agent" | "created_by"> {
  turns: { id: string; trace_id: string; agent: string }[];
}

export interface QueueStore {
  /** False, and nothing changes, when the id is taken. */
  add(queue: NewQueue): Promise<boolean>;
  get(id: string): Promise<ReviewQueue | undefined>;
  list(): Promise<ReviewQueue[]>;
  remove(queue: ReviewQueue, actor: string): Promise<void>;
  /** Those whose turns were all erased or have expired. */
  removeEmpty(): Promise<void>;
  dropTurn(turnId: string): Promise<void>;
}

/** One change at a time across replicas, and none while traces are being removed. */
export const changeReview = <T>(engine: Engine, change: (tx: Db) => Promise<T>): Promise<T> =>
  engine.alongside("traces", async (tx) => {
    await engine.lock(tx, "review");
    return change(tx);
  });

/** Each item, with its turn's label and lease where it has them. */
export const itemsWithState = (db: Db) =>
  db
    .selectFrom("review_items as item")
    .leftJoin("review_labels as label", "label.turn_id", "item.turn_id")
    .leftJoin("jobs as lease", (join) => join.onRef("lease.id", "=", "item.turn_id").on("lease.kind", "=", LEASES));

async function readQueues(db: Db, id?: string): Promise<ReviewQueue[]> {
  const rows = await itemsWithState(db)
    .innerJoin("review_queues as queue", "queue.id", "item.queue_id")
    .select(["queue.id", "queue.name", "queue.agent", "queue.created_by", "queue.created_at"])
    .select([
      sql<number>`count(*)`.as("turns"),
      sql<number>`count(case when label.verdict = 'good' then 1 end)`.as("good"),
      sql<number>`count(case when label.verdict = 'bad' then 1 end)`.as("bad"),
      sql<number>`count(case when lease.due_at > ${Date.now()} then 1 end)`.as("held"),
    ])
    .$if(id !== undefined, (query) => query.where("queue.id", "=", id ?? ""))
    .groupBy("queue.key")
    .orderBy("queue.key", "desc")
    .execute();
  return rows.map((row) => ({ ...row, created_at: isoOf(row.created_at) }));
}

async function addQueue(tx: Db, { turns, ...queue }: NewQueue): Promise<boolean> {
  if (await tx.selectFrom("review_queues").select("id").where("id", "=", queue.id).executeTakeFirst()) return false;
  if ((await countOf(tx.selectFrom("review_queues"))) >= MAX_QUEUES)
    throw new Refusal("too_large", `there are ${MAX_QUEUES} review queues already; remove one, which keeps its labels`);
  const traces = await inBatches([...new Set(turns.map(({ trace_id }) => trace_id))], (ids) =>
    tx.selectFrom("traces").select(["trace_id", "key"]).where("trace_id", "in", ids),
  );
  const keys = new Map(traces.map(({ trace_id, key }) => [trace_id, key]));
  const items = turns.flatMap(({ id, trace_id, agent }) => {
    const trace_key = keys.get(trace_id);
    return trace_key === undefined ? [] : { queue_id: queue.id, trace_key, turn_id: id, agent };
  });
  await tx
    .insertInto("review_queues")
    .values({ ...queue, created_at: Date.now() })
    .execute();
  await inBatches(items, (batch) => tx.insertInto("review_items").values(batch));
  return true;
}

export function queueStore(engine: Engine): QueueStore {
  const { reader } = engine;
  const isEmpty = sql<boolean>`not exists (select 1 from review_items where queue_id = review_queues.id)`;
  return {
    add: (queue) => changeReview(engine, (tx) => addQueue(tx, queue)),
    get: async (id) => (await readQueues(reader, id))[0],
    list: () => readQueues(reader),
    remove: ({ id, agent }, actor) =>
      changeReview(engine, async (tx) => {
        await tx.deleteFrom("review_queues").where("id", "=", id).execute();
        const queued = tx.selectFrom("review_items").select("turn_id");
        await tx.deleteFrom("jobs").where("kind", "=", LEASES).where("id", "not in", queued).execute();
        await writeAudit(tx, { actor, action: "review.remove", agent: agent ?? undefined, subject: id });
      }),
    async removeEmpty() {
      if ((await countOf(reader.selectFrom("review_queues").where(isEmpty))) > 0)
        await changeReview(engine, (tx) => tx.deleteFrom("review_queues").where(isEmpty).execute());
    },
    async dropTurn(turnId) {
      await changeReview(engine, (tx) => tx.deleteFrom("review_items").where("turn_id", "=", turnId).execute());
    },
  };
}
