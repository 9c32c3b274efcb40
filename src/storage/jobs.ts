// The one queue. A feature keeps its own records; this keeps who has which until when, and how often it was tried.
import { newId } from "../lib/ids.ts";
import { type Db, inBatches } from "./engine.ts";

export interface QueuedJob {
  id: string;
  /** Who claimed it last. Null before the first claim and after a retry. */
  holder: string | null;
  /** How often it was claimed. */
  attempts: number;
  /** When it can be claimed, which for a held job is the end of its lease. Null once it is finished. */
  due_at: number | null;
}

export interface Lease {
  id: string;
  holder: string;
}

export interface Wanted {
  /** How long nobody else gets the job. By the number of this attempt, it is also the pause before a retry. */
  leaseMs: number | ((attempts: number) => number);
  /** Only these, in this order. Otherwise the job that has been due longest. */
  among?: string[];
  holder?: string;
  now?: number;
}

/** A lease that has run out is lost only when someone else claims the job, so late work still counts. */
export interface JobQueue {
  /** An id that the queue knows, finished or not, is left as it is. */
  enqueue(ids: string[], dueAt?: number): Promise<void>;
  claim(wanted: Wanted): Promise<(QueuedJob & Lease) | undefined>;
  /** False if the lease is lost. In a transaction, nobody can take the job until the commit. */
  renew(lease: Lease, until: number): Promise<boolean>;
  /** Gives the job back, to be claimed from that time. False if the lease is lost. */
  retry(lease: Lease, at: number): Promise<boolean>;
  /** Whoever holds them. The ids stay known, even ones that were never queued, so that they are not queued again. */
  finish(ids: string[]): Promise<void>;
  /** Forgets them, so that they can be queued afresh. */
  remove(ids: string[]): Promise<void>;
  /** Forgets what was queued before this time, finished or not. */
  removeOlder(before: number): Promise<void>;
  get(id: string): Promise<QueuedJob | undefined>;
  /** What could be claimed, longest due first. A job with a holder is one whose lease ran out. */
  due(now?: number): Promise<QueuedJob[]>;
}

const FIELDS = ["id", "holder", "attempts", "due_at"] as const;

/** When a job of any kind is next due, leaving out those that were due at `since` already and were left lying. */
export async function nextQueuedAt(db: Db, since: number): Promise<number | undefined> {
  const waiting = db.selectFrom("jobs").select("due_at").where("due_at", "is not", null);
  const unseen = waiting.where((eb) => eb("due_at", ">=", since).or("queued_at", ">=", since));
  return (await unseen.orderBy("due_at").limit(1).executeTakeFirst())?.due_at ?? undefined;
}

/** The jobs of one kind. `writer` may be a transaction. With a `reader`, asking an idle queue costs no write. */
export function jobQueue(kind: string, writer: Db, reader: Db = writer): JobQueue {
  const jobs = reader.selectFrom("jobs").select(FIELDS).where("kind", "=", kind);
  const dueAt = (now: number) => jobs.where("due_at", "<=", now).orderBy("due_at").orderBy("key");
  const update = (id: string) => writer.updateTable("jobs").where((eb) => eb.and({ kind, id }));
  const remove = writer.deleteFrom("jobs").where("kind", "=", kind);
  const insert = (ids: string[], due_at: number | null) =>
    writer.insertInto("jobs").values(ids.map((id) => ({ kind, id, queued_at: Date.now(), attempts: 0, due_at })));

  async function next(now: number, among?: string[]): Promise<QueuedJob | undefined> {
    if (!among) return dueAt(now).limit(1).executeTakeFirst();
    const found = await inBatches(among, (batch) => dueAt(now).where("id", "in", batch));
    return found.sort((a, b) => among.indexOf(a.id) - among.indexOf(b.id))[0];
  }

  async function changeHeld({ id, holder }: Lease, values: Partial<QueuedJob>): Promise<boolean> {
    const held = update(id).where("holder", "=", holder).where("due_at", "is not", null);
    return (await held.set(values).executeTakeFirstOrThrow()).numUpdatedRows > 0n;
  }

  return {
    async enqueue(ids, due_at = Date.now()) {
      await inBatches(ids, (batch) => insert(batch, due_at).onConflict((conflict) => conflict.doNothing()));
    },
    async claim({ leaseMs, among, holder = newId("holder"), now = Date.now() }) {
      for (let job = await next(now, among); job; job = await next(now, among)) {
        const attempts = job.attempts + 1;
        const taken = { holder, attempts, due_at: now + (typeof leaseMs === "number" ? leaseMs : leaseMs(attempts)) };
        // Of all who saw the job in this state, one changes it. The others look again.
        const unchanged = update(job.id).where("attempts", "=", job.attempts).where("due_at", "<=", now);
        if ((await unchanged.set(taken).executeTakeFirstOrThrow()).numUpdatedRows > 0n) return { id: job.id, ...taken };
      }
      return undefined;
    },
    renew: (lease, due_at) => changeHeld(lease, { due_at }),
    retry: (lease, due_at) => changeHeld(lease, { due_at, holder: null }),
    async finish(ids) {
      await inBatches([...new Set(ids)], (batch) =>
        insert(batch, null).onConflict((conflict) => conflict.columns(["id", "kind"]).doUpdateSet({ due_at: null })),
      );
    },
    async remove(ids) {
      await inBatches(ids, (batch) => remove.where("id", "in", batch));
    },
    async removeOlder(before) {
      await remove.where("queued_at", "<", before).execute();
    },
    get: (id) => jobs.where("id", "=", id).executeTakeFirst(),
    due: (now = Date.now()) => dueAt(now).execute(),
  };
}
