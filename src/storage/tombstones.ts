// What was erased, and when, kept as salted hashes: spools, retries and imports bring old spans again.
import { hash, randomInt } from "node:crypto";
import type { StoredFeedback } from "../api/feedback.ts";
import { type Db, inBatches, upsert } from "./engine.ts";

const [SALT, LAST_ERASURE] = ["tombstone_salt", "erased_at"];

/**
 * A scope is an agent, `inService` for spans that do not say their agent, or null for all. `unclaimed` are the turns
 * without a user in an erased user's conversation.
 */
export type Tombstone =
  [type: "trace", id: string] | [type: "user" | "conversation" | "unclaimed", id: string, scope: string | null];
/** A tombstone, which covers what had ended by the time of the erasure. */
export type Dated = [Tombstone, endedAt: number];

export const inService = (service: string): string => `\0${service}`;

export const tombstonesOfFeedback = ({ target: { type, id } }: StoredFeedback): Dated[] =>
  type === "trace_id" || type === "trajectory_id" ? [[["trace", id.slice(0, 32)], 0]] : [];

const digestOf = (salt: number, tombstone: Tombstone): string =>
  hash("sha256", JSON.stringify([salt, tombstone])).slice(0, 32);

/** There is neither until the first erasure. */
const stateOf =
  (name: string) =>
  async (db: Db): Promise<number | undefined> =>
    (await db.selectFrom("state").select("value").where("name", "=", name).executeTakeFirst())?.value;
const readSalt = stateOf(SALT);
export const lastErasure = stateOf(LAST_ERASURE);

/** Needs `changeTraces`, so that no arrival is stored unchecked meanwhile. */
export async function addTombstones(tx: Db, tombstones: Tombstone[]): Promise<void> {
  const known = await readSalt(tx);
  const salt = known ?? randomInt(2 ** 48 - 1);
  if (known === undefined) await tx.insertInto("state").values({ name: SALT, value: salt }).execute();
  const erased_at = Date.now();
  const digests = [...new Set(tombstones.map((tombstone) => digestOf(salt, tombstone)))];
  const rows = digests.map((digest) => ({ digest, erased_at }));
  await upsert(tx, "tombstones", ["digest"], rows);
  const value = Math.max(erased_at, (await lastErasure(tx)) ?? 0);
  await upsert(tx, "state", ["name"], [{ name: LAST_ERASURE, value }]);
}

export async function erasedAmong<Item>(
  db: Db,
  items: Item[],
  tombstonesOf: (item: Item) => Dated[],
): Promise<Set<Item>> {
  const salt = await readSalt(db);
  if (salt === undefined) return new Set();
  const sought = items.flatMap((item) =>
    tombstonesOf(item).map(([tombstone, endedAt]) => ({ item, endedAt, digest: digestOf(salt, tombstone) })),
  );
  const rows = await inBatches([...new Set(sought.map(({ digest }) => digest))], (digests) =>
    db.selectFrom("tombstones").selectAll().where("digest", "in", digests),
  );
  const times = new Map(rows.map(({ digest, erased_at }) => [digest, erased_at]));
  return new Set(sought.flatMap(({ item, endedAt, digest }) => (endedAt <= (times.get(digest) ?? -1) ? [item] : [])));
}

/** Whether the trace that this feedback names was erased. */
export const isErased = async (db: Db, feedback: StoredFeedback): Promise<boolean> =>
  (await erasedAmong(db, [feedback], tombstonesOfFeedback)).size > 0;
