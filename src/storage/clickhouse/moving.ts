// Copies bodies to ClickHouse, and only then empties them in PostgreSQL. A crash between the two leaves a spare copy.

import { sql } from "kysely";
import type { Db, Engine } from "../engine.ts";
import type { Sql } from "../syntax.ts";
import { BODY_TABLES, type BodyRow, type BodyTable } from "../warehouse.ts";
import type { ClickHouse } from "./client.ts";
import { unlessBusy } from "./lock.ts";

const ROUND_BODIES = 50_000;
const [BATCH_BODIES, BATCH_BYTES] = [2000, 16 * 1024 * 1024];

const SOURCES: Record<BodyTable, { parts: Sql; uses: Sql }> = {
  span_blocks: { parts: sql`parts`, uses: sql`(select trace_key, block_key as used from span_chunks)` },
  pieces: { parts: sql`0`, uses: sql`(select trace_key, piece_key as used from piece_uses)` },
};

type Sized = { key: number; size: number };

/** Those that no trace holds which is recent, or which the index has yet to read. */
async function resting(db: Db, table: BodyTable, since: number): Promise<Sized[]> {
  const { rows } = await sql<Sized>`select key, length(body) as size from ${sql.table(table)} as bodies
    where length(body) > 0 and not exists (
      select from ${SOURCES[table].uses} as uses join traces on traces.key = trace_key
      where used = bodies.key and (received_at > ${since} or due_at is not null or redo_at is not null))
    order by key limit ${ROUND_BODIES}`.execute(db);
  return rows;
}

function* batchesOf(bodies: Sized[]): Generator<number[]> {
  let [keys, bytes] = [[] as number[], 0];
  for (const { key, size } of bodies) {
    bytes += size;
    if (keys.push(key) < BATCH_BODIES && bytes < BATCH_BYTES) continue;
    yield keys;
    [keys, bytes] = [[], 0];
  }
  if (keys.length > 0) yield keys;
}

async function moveBatch(tx: Db, clickhouse: ClickHouse, source: BodyTable, keys: number[]): Promise<void> {
  const [table, { parts }] = [sql.table(source), SOURCES[source]];
  const { rows } = await sql<BodyRow & { body: Buffer }>`select key, ${parts} as parts, body from ${table}
    where key = any(${keys}) and length(body) > 0`.execute(tx);
  await clickhouse.insert(
    "spanwheel_bodies",
    rows.map(({ body, ...name }) => ({ source, ...name, encoded: body.toString("base64") })),
  );
  // One that has changed meanwhile, or is changing, is left to the next round.
  await sql`update ${table} set body = '' where key in (select key from ${table}
    where (key, ${parts}) in (select * from unnest(${rows.map(({ key }) => key)}::bigint[], ${rows.map((row) => row.parts)}::int[]))
    for no key update skip locked)`.execute(tx);
}

/** True if more may be waiting. It gives way to another replica that moves, and to a backup. */
export async function moveBodies(
  postgres: Engine,
  clickhouse: ClickHouse,
  quietMs: number,
  signal?: AbortSignal,
): Promise<boolean> {
  let hasMore = false;
  for (const table of BODY_TABLES) {
    const bodies = await resting(postgres.reader, table, Date.now() - quietMs);
    for (const keys of batchesOf(bodies))
      if (signal?.aborted || !(await unlessBusy(postgres, (tx) => moveBatch(tx, clickhouse, table, keys))))
        return false;
    hasMore ||= bodies.length === ROUND_BODIES;
  }
  return hasMore;
}
