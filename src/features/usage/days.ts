import { sql } from "kysely";
import type { Days, UsageDay, Used } from "../../api/usage.ts";
import { NOTHING_USED } from "../../storage/daily-usage.ts";
import type { Db } from "../../storage/engine.ts";

export const AMOUNTS = Object.keys(NOTHING_USED) as (keyof Used)[];

export function readDays(db: Db, { from, to }: Days): Promise<UsageDay[]> {
  let query = db
    .selectFrom("daily_usage")
    .select(["day", ...AMOUNTS.map((name) => sql<number>`cast(sum(${sql.ref(name)}) as bigint)`.as(name))]);
  if (from) query = query.where("day", ">=", from);
  if (to) query = query.where("day", "<=", to);
  return query.groupBy("day").orderBy("day").execute();
}

export function totalOf(days: Used[]): Used {
  const total = { ...NOTHING_USED };
  for (const day of days) for (const name of AMOUNTS) total[name] += day[name];
  return total;
}
