// Who has which turn. Everything here runs inside `changeReview`.
import { sql } from "kysely";
import type { ClaimInput } from "../../api/review.ts";
import { Refusal } from "../../lib/errors.ts";
import { LEASE_MINUTES } from "../../model/review.ts";
import { type Db, upsert } from "../../storage/engine.ts";
import { jobQueue } from "../../storage/jobs.ts";
import { itemsWithState, LEASES } from "./queue-store.ts";

const LEASE_MS = LEASE_MINUTES * 60_000;

/** A reviewer at work on a queue. */
export interface Seat {
  queueId: string;
  reviewer: string;
}

export interface Item {
  key: number;
  turn_id: string;
  agent: string;
  labelled_by: string | null;
  feedback_id: string | null;
  holder: string | null;
  due_at: number | null;
  visit: number | null;
}

export interface Claimed {
  item: Item | undefined;
  previous_id: string | null;
  skipped: number;
}

const itemsAt = (tx: Db, { queueId, reviewer }: Seat) =>
  itemsWithState(tx)
    .leftJoin("review_visits as visit", (join) =>
      join.onRef("visit.item_key", "=", "item.key").on("visit.reviewer", "=", reviewer),
    )
    .where("item.queue_id", "=", queueId);

const FIELDS = [
  ...["item.key", "item.turn_id", "item.agent", "label.reviewer as labelled_by", "label.feedback_id"],
  ...["lease.holder", "lease.due_at", "visit.key as visit"],
] as const;

/** The items that no other reviewer has labelled or holds. */
const openTo = (tx: Db, seat: Seat) =>
  itemsAt(tx, seat)
    .select(FIELDS)
    .where((eb) => eb("label.reviewer", "is", null).or("label.reviewer", "=", seat.reviewer))
    .where((eb) =>
      eb("lease.holder", "is", null).or("lease.holder", "=", seat.reviewer).or("lease.due_at", "<=", Date.now()),
    );

/** One that the reviewer holds comes first, so that asking twice takes one turn. */
const nextItem = (tx: Db, seat: Seat): Promise<Item | undefined> =>
  openTo(tx, seat)
    .where("label.key", "is", null)
    .where((eb) => eb("visit.skipped", "is", null).or("visit.skipped", "=", 0))
    .orderBy(sql`case when lease.holder = ${seat.reviewer} then 0 else 1 end`)
    .orderBy("item.key")
    .limit(1)
    .executeTakeFirst();

async function requireItem(tx: Db, seat: Seat, turnId: string): Promise<Item> {
  const item = await itemsAt(tx, seat).select(FIELDS).where("item.turn_id", "=", turnId).executeTakeFirst();
  if (!item) throw new Refusal("not_found", "this queue has no such turn");
  return item;
}

/** Refuses a turn that is another reviewer's. A lease that has run out is lost only when another takes the turn. */
export async function requireOwn(tx: Db, seat: Seat, turnId: string): Promise<Item> {
  const item = await requireItem(tx, seat, turnId);
  const { labelled_by, holder, due_at } = item;
  if (labelled_by !== null && labelled_by !== seat.reviewer)
    throw new Refusal("conflict", `${labelled_by} has labelled this turn; skip it to go on`);
  if (holder !== null && holder !== seat.reviewer && (due_at ?? 0) > Date.now())
    throw new Refusal("conflict", `${holder} is reviewing this turn now; skip it to go on`);
  return item;
}

async function hold(tx: Db, holder: string, id: string): Promise<void> {
  const leases = jobQueue(LEASES, tx);
  if (await leases.renew({ id, holder }, Date.now() + LEASE_MS)) return;
  await leases.enqueue([id], 0);
  await leases.claim({ among: [id], holder, leaseMs: LEASE_MS });
}

/** Ends the reviewer's lease, and notes the turn as one to which they can go back. */
export async function leave(tx: Db, { reviewer }: Seat, item: Item, how: "labelled" | "skipped"): Promise<void> {
  if (how === "labelled" || item.holder === reviewer) await jobQueue(LEASES, tx).remove([item.turn_id]);
  const visit = { item_key: item.key, reviewer, skipped: Number(how === "skipped") };
  await upsert(tx, "review_visits", ["item_key", "reviewer"], [visit]);
}

export async function skip(tx: Db, seat: Seat, turnId: string): Promise<void> {
  const item = await requireItem(tx, seat, turnId);
  if (item.labelled_by === null) await leave(tx, seat, item, "skipped");
}

export async function claim(tx: Db, seat: Seat, { turn_id, skipped }: ClaimInput): Promise<Claimed> {
  const passed = itemsAt(tx, seat).select("visit.key").where("visit.skipped", "=", 1).where("label.key", "is", null);
  if (skipped) await tx.deleteFrom("review_visits").where("key", "in", passed).execute();
  const item = await (turn_id === undefined ? nextItem(tx, seat) : requireOwn(tx, seat, turn_id));
  if (item && item.labelled_by === null) await hold(tx, seat.reviewer, item.turn_id);
  const previous = await openTo(tx, seat)
    .where("visit.key", "<", item?.visit ?? Number.MAX_SAFE_INTEGER)
    .orderBy("visit.key", "desc")
    .limit(1)
    .executeTakeFirst();
  return { item, previous_id: previous?.turn_id ?? null, skipped: (await passed.execute()).length };
}
