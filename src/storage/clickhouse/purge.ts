// Takes out of ClickHouse's tables what PostgreSQL has let go. Until then it is only hidden.

import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import type { Db, Engine } from "../engine.ts";
import type { Sql } from "../syntax.ts";
import type { ClickHouse } from "./client.ts";
import { unlessBusy } from "./lock.ts";
import { IS_MARKER, IS_OUTDATED } from "./turn-outbox.ts";

const BATCH_ENTRIES = 50_000;
/** An insert that timed out may still land, so a deletion is remembered and repeated for this long. */
const REMEMBERED_SECONDS = 120;
const MAX_POLL_MS = 1000;

const IS_DROPPED = sql`(source, key, parts) in (select source, key, parts from spanwheel_dropped_bodies)`;

/** Gives how many it shipped. */
async function shipDropped(tx: Db, clickhouse: ClickHouse): Promise<number> {
  const { rows } = await sql<object>`delete from dropped_bodies
    where place in (select place from dropped_bodies order by place limit ${BATCH_ENTRIES})
    returning source, key, parts`.execute(tx);
  await clickhouse.insert("spanwheel_dropped_bodies", rows);
  return rows.length;
}

async function shipAllDropped(postgres: Engine, clickhouse: ClickHouse, signal?: AbortSignal): Promise<void> {
  if ((await sql`select from dropped_bodies limit 1`.execute(postgres.reader)).rows.length === 0) return;
  for (let shipped = BATCH_ENTRIES; shipped === BATCH_ENTRIES; ) {
    const hadLock = await unlessBusy(postgres, async (tx) => {
      shipped = await shipDropped(tx, clickhouse);
    });
    if (!hadLock) await sleep(100, undefined, { signal });
  }
}

/** A mutation writes the parts anew, where `delete from` would only mark the rows. It can outlast any request. */
async function deleteRows(clickhouse: ClickHouse, name: string, where: Sql, signal?: AbortSignal): Promise<void> {
  const table = sql.table(name);
  if ((await clickhouse.rows(sql`select 1 from ${table} where ${where} limit 1`)).length === 0) return;
  await clickhouse.run(sql`alter table ${table} delete where ${where}`);
  for (let pause = 10; ; pause = Math.min(2 * pause, MAX_POLL_MS)) {
    await sleep(pause, undefined, { signal });
    const [running] = await clickhouse.rows<{ failure: string }>(sql`select latest_fail_reason as failure
      from system.mutations where database = currentDatabase() and table = ${name} and not is_done`);
    if (!running) return;
    if (running.failure) throw new Refusal("unavailable", `ClickHouse could not delete yet: ${running.failure}`);
  }
}

/** The turns' outbox must have been shipped. */
export async function purge(postgres: Engine, clickhouse: ClickHouse, signal?: AbortSignal): Promise<void> {
  await shipAllDropped(postgres, clickhouse, signal);
  const [clock] = await clickhouse.rows<{ now: number }>(sql`select toUnixTimestamp(now()) as now`);
  const isOld = sql`written_at < toDateTime(${(clock?.now ?? 0) - REMEMBERED_SECONDS})`;
  await deleteRows(clickhouse, "spanwheel_turns", IS_OUTDATED, signal);
  await deleteRows(clickhouse, "spanwheel_bodies", IS_DROPPED, signal);
  await deleteRows(clickhouse, "spanwheel_turns", sql`${IS_MARKER} and ${isOld}`, signal);
  await deleteRows(clickhouse, "spanwheel_dropped_bodies", isOld, signal);
}

/** True for one replica in each interval. */
export async function isTurnToPurge(db: Db, intervalMs: number): Promise<boolean> {
  const now = Date.now();
  const claim = sql`update clickhouse_link set purged_at = ${now} where purged_at <= ${now - intervalMs} returning 1`;
  return (await claim.execute(db)).rows.length > 0;
}
