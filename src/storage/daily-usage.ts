import { sql } from "kysely";
import { dayOf } from "../model/usage.ts";
import type { Db } from "./engine.ts";
import type { Tables } from "./tables.ts";

export type Amounts = Omit<Tables["daily_usage"], "day" | "shard">;

export const NOTHING_USED: Amounts = { spans: 0, bytes: 0, rollouts: 0, model_tokens: 0, refused_exports: 0 };
const SHARDS = 16;

/** Adds to today. A day has several rows, so that replicas, each with a `writer` number, seldom wait for the same one. */
export async function addUsage(db: Db, amounts: Partial<Amounts>, writer = 0): Promise<void> {
  const sums = Object.keys(amounts).map((name) => [
    name,
    sql`${sql.ref(`daily_usage.${name}`)} + ${sql.ref(`excluded.${name}`)}`,
  ]);
  await db
    .insertInto("daily_usage")
    .values({ day: dayOf(Date.now()), shard: writer % SHARDS, ...NOTHING_USED, ...amounts })
    .onConflict((conflict) => conflict.columns(["day", "shard"]).doUpdateSet(Object.fromEntries(sums)))
    .execute();
}
