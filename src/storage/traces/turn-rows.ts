import type { Insertable, Selectable } from "kysely";
import type { z } from "zod";
import { type Counter, counterChanges } from "../../analysis/counters.ts";
import type { IndexedTurn, TurnSummary } from "../../analysis/summary.ts";
import { TurnHeadline, Usage } from "../../api/turns.ts";
import { isoOf } from "../../lib/time.ts";
import { type Db, type Engine, inBatches, insertKeyed } from "../engine.ts";
import type { Tables } from "../tables.ts";

type TurnRow = Tables["turns"];

export const TURN_SEARCH = "turn_search";

/** A row leaves out the fields that are null, which would be a fifth of it. */
const withoutNulls = (_name: string, value: unknown): unknown => value ?? undefined;
const nullsOf = ({ shape }: z.ZodObject): object =>
  Object.fromEntries(
    Object.entries(shape).flatMap(([name, type]) => (type.safeParse(null).success ? [[name, null]] : [])),
  );
const [NO_HEADLINE, NO_USAGE] = [nullsOf(TurnHeadline), nullsOf(Usage)];

function rowOf(traceKey: number, turn: IndexedTurn): Insertable<TurnRow> {
  const { id, trace_id, started_at, search_text, ...rest } = turn;
  const { agent, kind, outcome, environment, conversation_id, run_id, user_id, release_id, ...detail } = rest;
  const filters = { agent, kind, outcome, environment, conversation_id, run_id, user_id, release_id };
  const stored = JSON.stringify(detail, withoutNulls);
  return { trace_key: traceKey, id, started_at: Date.parse(started_at), ...filters, detail: stored };
}

export function summaryOf({ key, trace_key, id, started_at, detail, ...columns }: Selectable<TurnRow>): TurnSummary {
  const own = { id, trace_id: id.slice(0, 32), started_at: isoOf(started_at) };
  const turn = Object.assign(own, NO_HEADLINE, columns, JSON.parse(detail));
  turn.usage &&= { ...NO_USAGE, ...turn.usage };
  return turn;
}

const COUNTER_KEY = ["metric", "grain", "period", "agent", "rollout", "name", "label"] as const;

function byCounterKey(a: Counter, b: Counter): number {
  for (const column of COUNTER_KEY) if (a[column] !== b[column]) return a[column] < b[column] ? -1 : 1;
  return 0;
}

async function updateCounters(engine: Engine, tx: Db, added: TurnSummary[], removed: TurnSummary[]): Promise<void> {
  // In one order, so that two replicas never wait for each other's rows in a ring.
  const changes = counterChanges(added, removed).sort(byCounterKey);
  await engine.insertAll(tx, changes, (batch) =>
    tx
      .insertInto("counters")
      .values(batch)
      .onConflict((conflict) =>
        conflict.columns(COUNTER_KEY).doUpdateSet((eb) => ({
          count: eb("counters.count", "+", eb.ref("excluded.count")),
          total: eb("counters.total", "+", eb.ref("excluded.total")),
        })),
      ),
  );
  if (removed.length > 0)
    await tx
      .deleteFrom("counters")
      .where((eb) => eb("count", "=", eb.lit(0)))
      .execute();
}

/** Stores turns in the place of the rows that `drop` deletes, keeping search and statistics in step. Gives the dropped. */
export async function writeTurns(
  engine: Engine,
  tx: Db,
  turnsByTrace: Map<number, IndexedTurn[]>,
  drop: { by: "trace_key" | "key"; keys: number[] },
): Promise<Selectable<TurnRow>[]> {
  const search = engine.textIndex(TURN_SEARCH);
  const removed = await inBatches(drop.keys, (keys) =>
    tx.deleteFrom("turns").where(drop.by, "in", keys).returningAll(),
  );
  await search.remove(
    tx,
    removed.map(({ key }) => key),
  );

  const added = [...turnsByTrace].flatMap(([traceKey, turns]) => turns.map((turn) => ({ traceKey, turn })));
  const rows = added.map(({ traceKey, turn }) => rowOf(traceKey, turn));
  const keys = await insertKeyed(engine, tx, "turns", rows);
  await search.add(
    tx,
    keys.map((key, place) => ({ key, text: added[place]?.turn.search_text ?? "" })),
  );
  // Last, since other replicas wait for these rows until the commit.
  await updateCounters(
    engine,
    tx,
    added.map(({ turn }) => turn),
    removed.map(summaryOf),
  );
  return removed;
}

export const turnRowsOf = (db: Db, traceKeys: number[]): Promise<Selectable<TurnRow>[]> =>
  inBatches(traceKeys, (keys) => db.selectFrom("turns").selectAll().where("trace_key", "in", keys));
