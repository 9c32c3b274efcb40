import { type Insertable, type Selectable, type SelectQueryBuilder, sql } from "kysely";
import type { z } from "zod";
import { countCalls } from "../../analysis/call-summary.ts";
import { counterChanges } from "../../analysis/counters.ts";
import { findingsOf } from "../../analysis/findings/across-turns.ts";
import type { IndexedTurn, TurnSummary } from "../../analysis/summary.ts";
import { TurnHeadline, Usage } from "../../api/turns.ts";
import { isoOf } from "../../lib/time.ts";
import { type Db, deleteIn, type Engine, inBatches, insertKeyed, together } from "../engine.ts";
import type { Tables } from "../tables.ts";

export type TurnRow = Selectable<Tables["turns"]> & { detail: string };
export type TurnChange = { added: TurnSummary[]; removed: TurnSummary[] };

export const TURN_SEARCH = "turn_search";

/** A row leaves out the fields that are null, which would be a fifth of it. */
const withoutNulls = (_name: string, value: unknown): unknown => value ?? undefined;
const nullsOf = ({ shape }: z.ZodObject): object =>
  Object.fromEntries(
    Object.entries(shape).flatMap(([name, type]) => (type.safeParse(null).success ? [[name, null]] : [])),
  );
const [NO_HEADLINE, NO_USAGE] = [nullsOf(TurnHeadline), nullsOf(Usage)];

export const jsonOrNull = (fields: object): string | null =>
  Object.keys(fields).length > 0 ? JSON.stringify(fields) : null;

function rowOf(trace_key: number, turn: IndexedTurn): { row: Insertable<Tables["turns"]>; detail: string } {
  const { id, trace_id, started_at, search_text, findings, attributes, ...rest } = turn;
  const { agent, kind, outcome, environment, conversation_id, run_id, user_id, release_id, ...others } = rest;
  const { model, prompt_hash, duration_ms, cost_usd, ...detail } = others;
  const { ok, failed, unknown } = countCalls(turn.calls);
  const row = {
    ...{ trace_key, id, started_at: Date.parse(started_at), agent, kind, outcome, environment, conversation_id },
    ...{ run_id, user_id, release_id, model, prompt_hash, duration_ms, cost_usd },
    input_tokens: turn.usage?.input_tokens ?? 0,
    output_tokens: turn.usage?.output_tokens ?? 0,
    tool_calls: ok + failed + unknown,
    failed_calls: failed,
    findings: jsonOrNull(findingsOf(turn)),
    attributes: jsonOrNull(attributes),
  };
  return { row, detail: JSON.stringify(detail, withoutNulls) };
}

export function summaryOf({
  key,
  trace_key,
  id,
  started_at,
  detail,
  findings,
  attributes,
  ...rest
}: TurnRow): TurnSummary {
  const { input_tokens, output_tokens, tool_calls, failed_calls, reward, ...columns } = rest;
  const own = { id, trace_id: id.slice(0, 32), started_at: isoOf(started_at) };
  const turn = Object.assign(own, NO_HEADLINE, columns, JSON.parse(detail));
  turn.usage &&= { ...NO_USAGE, ...turn.usage };
  turn.findings = JSON.parse(findings ?? "{}");
  turn.attributes = JSON.parse(attributes ?? "{}");
  return turn;
}

/** The subquery runs only for the rows that are returned. */
export const turnRows = (db: Db): SelectQueryBuilder<Tables, "turns", TurnRow> =>
  db
    .selectFrom("turns")
    .selectAll()
    .select(sql<string>`(select detail from turn_details where turn_key = turns.key)`.as("detail"));

export const turnsOfTraces = (db: Db, traceIds: string[]): SelectQueryBuilder<Tables, "turns", TurnRow> =>
  turnRows(db).where("trace_key", "in", db.selectFrom("traces").select("key").where("trace_id", "in", traceIds));

export const turnsWithIds = (db: Db, ids: string[]): Promise<TurnRow[]> =>
  inBatches([...new Set(ids)], (some) =>
    turnsOfTraces(
      db,
      some.map((id) => id.slice(0, 32)),
    ).where("id", "in", some),
  );

/** Whoever changes stored turns or their feedback holds it until the commit, and so sees all such changes before theirs. */
export const lockTurns = (engine: Engine, tx: Db): Promise<void> => engine.lock(tx, "turns");

const COUNTER_KEY = ["metric", "grain", "period", "agent", "rollout", "name", "label"] as const;

async function updateCounters(engine: Engine, tx: Db, added: TurnSummary[], removed: TurnSummary[]): Promise<void> {
  const changes = counterChanges(added, removed);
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

async function insertTurns(engine: Engine, tx: Db, turnsByTrace: Map<number, IndexedTurn[]>): Promise<IndexedTurn[]> {
  const made = [...turnsByTrace].flatMap(([key, turns]) => turns.map((turn) => ({ turn, ...rowOf(key, turn) })));
  const keys = await insertKeyed(
    engine,
    tx,
    "turns",
    made.map(({ row }) => row),
  );
  const stored = made.map((one, place) => ({ ...one, key: keys[place] as number }));
  const details = stored.map(({ key, detail }) => ({ turn_key: key, detail }));
  const failures = stored.flatMap(({ key, row: { conversation_id, started_at }, turn: { failures = [] } }) =>
    conversation_id === null ? [] : failures.map(([digest]) => ({ turn_key: key, digest, started_at })),
  );
  await together(
    engine.insertAll(tx, details, (batch) => tx.insertInto("turn_details").values(batch)),
    engine.insertAll(tx, failures, (batch) => tx.insertInto("failed_calls").values(batch)),
    engine.textIndex(TURN_SEARCH).add(
      tx,
      stored.map(({ key, turn }) => ({ key, text: turn.search_text })),
    ),
  );
  return made.map(({ turn }) => turn);
}

/** Stores turns in the place of the rows that `drop` deletes, keeping search and statistics in step. `assessAround` must follow. */
export async function writeTurns(
  engine: Engine,
  tx: Db,
  turnsByTrace: Map<number, IndexedTurn[]>,
  drop: { by: "trace_key" | "key"; keys: number[] },
): Promise<TurnChange> {
  if (drop.keys.length > 0) await lockTurns(engine, tx);
  const dropped = await inBatches(drop.keys, (keys) => turnRows(tx).where(drop.by, "in", keys));
  const keys = dropped.map(({ key }) => key);
  await deleteIn(tx, "turns", "key", keys);
  await engine.textIndex(TURN_SEARCH).remove(tx, keys);
  const [added, removed] = [await insertTurns(engine, tx, turnsByTrace), dropped.map(summaryOf)];
  // For new turns alone it comes last, since other replicas wait for it until the commit.
  await lockTurns(engine, tx);
  await updateCounters(engine, tx, added, removed);
  return { added, removed };
}

export const turnRowsOf = (db: Db, traceKeys: number[]): Promise<TurnRow[]> =>
  inBatches(traceKeys, (keys) => turnRows(db).where("trace_key", "in", keys));
