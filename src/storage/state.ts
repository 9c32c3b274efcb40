import type { Db } from "./engine.ts";

/** `adopted_generation` is the first generation whose turns come from `derivation_version`. */
export type StateName = "generation" | "derivation_version" | "adopted_generation" | "activations" | "content_policies";

export async function readState(db: Db): Promise<Record<StateName, number>> {
  const rows = await db.selectFrom("state").selectAll().execute();
  return Object.fromEntries(rows.map(({ name, value }) => [name, value])) as Record<StateName, number>;
}

/** Adds one. A name that is new starts at 1. */
export async function advance(db: Db, name: StateName | "touches" | "unwiped"): Promise<void> {
  await db
    .insertInto("state")
    .values({ name, value: 1 })
    .onConflict((conflict) => conflict.column("name").doUpdateSet((eb) => ({ value: eb("state.value", "+", 1) })))
    .execute();
}

/** A write that changes nothing of meaning. The value is new each time, as SQLite skips one that is not. */
export const touch = (db: Db): Promise<void> => advance(db, "touches");
