// Turns reach ClickHouse through an outbox, which is written in the commit that writes or drops them.
//
// Rows in ClickHouse never change. Each names its shipment, and a shipment that may not be a key's first also brings
// a marker, which outdates that key's earlier rows. So an insert may fail, be repeated or land late.

import { sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { type Db, type Engine, inBatches, type TextIndex } from "../engine.ts";
import { indexWords } from "../postgres/text-index.ts";
import { type TurnRow, turnRows } from "../traces/turn-rows.ts";
import type { ClickHouse } from "./client.ts";
import { rowOf } from "./turn-row.ts";

const [BATCH_ENTRIES, BATCH_BYTES] = [2000, 16 * 1024 * 1024];

/** Markers share the turns' table, so that a turn and the end of the one it replaces appear together. */
export const IS_MARKER = sql`started_at = -1`;
export const IS_OUTDATED = sql`(key in (select key from spanwheel_turns where ${IS_MARKER})
  and (key, shipment) not in (select key, max(shipment) from spanwheel_turns where ${IS_MARKER} group by key))`;

const queue =
  (tries: number): TextIndex["add"] =>
  async (db, entries) => {
    if (entries.length === 0) return;
    const words = entries.map(({ text }) => [...new Set(indexWords(text))].join(" "));
    await sql`insert into turn_outbox (tries, key, words)
      select ${tries}::int, * from unnest(${entries.map(({ key }) => key)}::bigint[], ${words}::text[])`.execute(db);
  };

/** Takes the place of the turns' text index. An entry without words removes a key for good. */
export const outboxFor = (index: TextIndex): TextIndex => ({
  ...index,
  add: queue(0),
  // Like a second try, it brings a marker. A removal and an addition could fall into two shipments.
  replace: queue(1),
  async remove(db, keys) {
    if (keys.length > 0) await sql`insert into turn_outbox (key) select unnest(${keys}::bigint[])`.execute(db);
  },
  hasAll() {
    throw new Error("the words of turns are in ClickHouse, so a query for them must run there");
  },
});

/** For turns whose rows have changed. Their words are in ClickHouse alone, and are taken from there. */
export async function queueRefresh(db: Db, keys: number[]): Promise<void> {
  if (keys.length > 0)
    await sql`insert into turn_outbox (tries, keeps_words, key) select 1, true, unnest(${keys}::bigint[])`.execute(db);
}

interface Entry {
  place: number;
  key: number;
  words: string | null;
  keeps_words: boolean;
  tries: number;
  shipment: number;
}

/** It commits at once, so that the next try knows of this one. */
async function claim(db: Db): Promise<Entry[]> {
  const { rows } = await sql<Entry>`update turn_outbox set tries = tries + 1
    where place = any(array(select place from (
      select place, sum(octet_length(words)) over (order by place rows between unbounded preceding and 1 preceding) as bytes
      from turn_outbox order by place limit ${BATCH_ENTRIES}) as next where coalesce(bytes, 0) < ${BATCH_BYTES}))
    returning *, (select nextval(pg_get_serial_sequence('turn_outbox', 'place'))) as shipment`.execute(db);
  return rows.sort((a, b) => a.place - b.place);
}

async function shippedWords(clickhouse: ClickHouse, turns: TurnRow[]): Promise<Map<number, string>> {
  if (turns.length === 0) return new Map();
  const [times, keys] = [turns.map(({ started_at }) => started_at), turns.map(({ key }) => key)];
  const rows = await clickhouse.rows<{ key: number; last: string }>(sql`select key, argMax(words, shipment) as last
    from spanwheel_turns where started_at in ${times} and key in ${keys} group by key`);
  return new Map(rows.map(({ key, last }) => [key, last]));
}

async function shipBatch(postgres: Engine, clickhouse: ClickHouse, tx: Db): Promise<void> {
  const entries = await claim(postgres.writer);
  const byKey = Map.groupBy(entries, ({ key }) => key);
  const stored = await inBatches([...byKey.keys()], (keys) => turnRows(tx).where("key", "in", keys));
  const turns = new Map(stored.map((turn) => [turn.key, turn]));
  const refreshed = stored.filter(({ key }) => byKey.get(key)?.every(({ keeps_words }) => keeps_words));
  const shipped = await shippedWords(clickhouse, refreshed);
  const [rows, markers] = [[] as object[], [] as object[]];
  for (const [key, ofKey] of byKey) {
    const [{ shipment }, turn] = [ofKey[0] as Entry, turns.get(key)];
    const { words } = ofKey.findLast(({ keeps_words }) => !keeps_words) ?? { words: shipped.get(key) ?? "" };
    if (turn && words !== null) rows.push({ ...rowOf(turn), key, shipment, words });
    const isNew = ofKey[0]?.words !== null && ofKey.every(({ tries }) => tries === 1);
    if (!isNew) markers.push({ started_at: -1, key, shipment });
  }
  await clickhouse.insert("spanwheel_turns", [...rows, ...markers]);
  await sql`delete from turn_outbox where place = any(${entries.map(({ place }) => place)})`.execute(tx);
}

/** Resolves when ClickHouse has all that was committed before the call. Any replica ships what any other wrote. */
export type Ship = (signal?: AbortSignal) => Promise<void>;

export function turnShipper(postgres: Engine, clickhouse: ClickHouse): Ship {
  const bound = async (end: "min" | "max"): Promise<number | null> =>
    (await sql<{ at: number | null }>`select ${sql.raw(end)}(place) as at from turn_outbox`.execute(postgres.reader))
      .rows[0]?.at ?? null;
  let shipping: Promise<void> | undefined;
  return async (signal) => {
    const last = await bound("max");
    while (last !== null && ((await bound("min")) ?? Number.POSITIVE_INFINITY) <= last) {
      if (signal?.aborted)
        throw new Refusal("unavailable", "ClickHouse is still catching up with the stored turns; try again shortly");
      shipping ??= postgres
        .exclusively("turn outbox", (tx) => shipBatch(postgres, clickhouse, tx))
        .finally(() => {
          shipping = undefined;
        });
      await shipping;
    }
  };
}
