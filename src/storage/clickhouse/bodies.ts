// Spans rest in ClickHouse as the compressed blocks and pieces that PostgreSQL first held, under the same keys.
// Such a body never changes, so it may be copied any number of times, and read from either place.
import { sql } from "kysely";
import { type Db, type Engine, inBatches } from "../engine.ts";
import { deflate } from "../traces/blocks.ts";
import type { BodyRow, BodyTable, Warehouse } from "../warehouse.ts";
import type { ClickHouse } from "./client.ts";

/** After a failure the index leaves ClickHouse alone for this long, and the longer the more time that failure took. */
const [AWAY_MS, AWAY_FACTOR] = [10_000, 5];
const MAX_OUT_OF_REACH = 20_000;

const nameOf = ({ key, parts = 0 }: Omit<BodyRow, "body">): string => `${key} ${parts}`;

async function fetchBodies(clickhouse: ClickHouse, table: BodyTable, rows: BodyRow[]): Promise<Map<string, string>> {
  const keys = [...new Set(rows.map(({ key }) => key))];
  const found = await inBatches(keys, (batch) =>
    clickhouse.rows<{ key: number; parts: number; text: string }>(sql`
      select key, parts, base64Encode(body) as text from spanwheel_bodies where source = ${table} and key in ${batch}`),
  );
  return new Map(found.map((row) => [nameOf(row), row.text]));
}

async function bringBack(tx: Db, pieces: Map<number, Uint8Array>): Promise<void> {
  if (pieces.size === 0) return;
  // A locked one is being brought back by another replica.
  const { rows } = await sql<{ key: number }>`select key from pieces
    where key = any(${[...pieces.keys()]}) and length(body) = 0 for no key update skip locked`.execute(tx);
  for (const { key } of rows) {
    const body = await deflate(pieces.get(key) as Uint8Array);
    await tx.updateTable("pieces").set({ body }).where("key", "=", key).execute();
  }
}

async function waitingWithMoved(db: Db): Promise<string[]> {
  const { rows } = await sql<{ trace_id: string }>`select trace_id from traces where due_at is not null and (
    exists (select from span_chunks join span_blocks on key = block_key where trace_key = traces.key and length(body) = 0)
    or exists (select from piece_uses join pieces on key = piece_key where trace_key = traces.key and length(body) = 0))
    order by due_at limit ${MAX_OUT_OF_REACH}`.execute(db);
  return rows.map(({ trace_id }) => trace_id);
}

export function movedBodies(
  postgres: Engine,
  clickhouse: ClickHouse,
): Pick<Warehouse, "fill" | "bringBack" | "outOfReach"> {
  let awayUntil = 0;
  return {
    async fill(table, rows) {
      const moved = rows.filter(({ body }) => body.length === 0);
      const start = Date.now();
      const bodies = await fetchBodies(clickhouse, table, moved).catch((error) => {
        awayUntil = Date.now() + AWAY_MS + AWAY_FACTOR * (Date.now() - start);
        throw error;
      });
      for (const row of moved) row.body = Buffer.from(bodies.get(nameOf(row)) ?? "", "base64");
    },
    bringBack,
    outOfReach: async () => (Date.now() < awayUntil ? waitingWithMoved(postgres.reader) : []),
  };
}
