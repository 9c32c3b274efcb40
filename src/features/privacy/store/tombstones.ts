// What was erased, and when, kept as salted hashes: spools, retries and imports bring old spans again.
import { hash, randomInt } from "node:crypto";
import { type Db, inBatches } from "../../../storage/engine.ts";
import type { StoredFeedback } from "../../feedback/index.ts";

const SALT = "tombstone_salt";

/**
 * A scope is an agent, `inService` for spans that do not say their agent, or null for all. `unclaimed` are the turns
 * without a user in an erased user's conversation.
 */
export type Grave =
  [type: "trace", id: string] | [type: "user" | "conversation" | "unclaimed", id: string, scope: string | null];
/** The grave in which something lies if it had ended by the time of the erasure. */
export type Dated = [Grave, endedAt: number];

export const inService = (service: string): string => `\0${service}`;

export const gravesOfFeedback = ({ target: { type, id } }: StoredFeedback): Dated[] =>
  type === "trace_id" || type === "trajectory_id" ? [[["trace", id.slice(0, 32)], 0]] : [];

const digestOf = (salt: number, grave: Grave): string => hash("sha256", JSON.stringify([salt, grave])).slice(0, 32);

/** There is none until the first erasure. */
const readSalt = async (db: Db): Promise<number | undefined> =>
  (await db.selectFrom("state").select("value").where("name", "=", SALT).executeTakeFirst())?.value;

/** Needs `changeTraces`, so that no arrival is stored unchecked meanwhile. */
export async function bury(tx: Db, graves: Grave[]): Promise<void> {
  const known = await readSalt(tx);
  const salt = known ?? randomInt(2 ** 48 - 1);
  if (known === undefined) await tx.insertInto("state").values({ name: SALT, value: salt }).execute();
  const erased_at = Date.now();
  await inBatches([...new Set(graves.map((grave) => digestOf(salt, grave)))], (digests) =>
    tx
      .insertInto("tombstones")
      .values(digests.map((digest) => ({ digest, erased_at })))
      .onConflict((conflict) => conflict.column("digest").doUpdateSet({ erased_at }))
      .execute(),
  );
}

export async function buriedAmong<Item>(db: Db, items: Item[], gravesOf: (item: Item) => Dated[]): Promise<Set<Item>> {
  const salt = await readSalt(db);
  if (salt === undefined) return new Set();
  const sought = items.flatMap((item) =>
    gravesOf(item).map(([grave, endedAt]) => ({ item, endedAt, digest: digestOf(salt, grave) })),
  );
  const rows = await inBatches([...new Set(sought.map(({ digest }) => digest))], (digests) =>
    db.selectFrom("tombstones").selectAll().where("digest", "in", digests).execute(),
  );
  const times = new Map(rows.map(({ digest, erased_at }) => [digest, erased_at]));
  return new Set(sought.flatMap(({ item, endedAt, digest }) => (endedAt <= (times.get(digest) ?? -1) ? [item] : [])));
}
