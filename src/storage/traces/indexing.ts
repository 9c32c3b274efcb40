// Stores what was derived, and in the same commit how far each trace's turns now reach.

import type { Selectable } from "kysely";
import { extendTurn } from "../../analysis/running-turn.ts";
import type { IndexedTurn } from "../../analysis/summary.ts";
import { trajectoryId } from "../../model/turn-id.ts";
import { type Db, type Engine, inBatches, together } from "../engine.ts";
import type { Derivation } from "../span-store.ts";
import type { Tables } from "../tables.ts";
import { assessAround } from "./assess.ts";
import { writeDerived } from "./derived.ts";
import { writeUnlessErased } from "./keep-out.ts";
import { summaryOf, TURN_SEARCH, type TurnRow, turnRowsOf, writeTurns } from "./turn-rows.ts";

/** An extended turn is derived whole after this long, so that doing so takes a few hundredths of the time at most. */
const REDO_AFTER_MS = 60_000;
const msFor = (bytes: number): number => Math.ceil(bytes / 250);

type TraceRow = Selectable<Tables["traces"]>;
type Claim = { row: TraceRow; derivation: Derivation };

/** Gives `write` each derivation whose trace is still stored, with its row, which no replica can change meanwhile. */
function withTraces<Result>(
  engine: Engine,
  derivations: Derivation[],
  write: (tx: Db, claims: Claim[]) => Promise<Result>,
): Promise<Result> {
  // Only the whole trace may show that it is an erased user's.
  return writeUnlessErased(
    engine,
    async () => derivations,
    async (tx, kept) => {
      const byId = new Map(kept.map((derivation) => [derivation.traceId, derivation]));
      const rows = await inBatches([...byId.keys()].sort(), (ids) =>
        engine.locking(tx.selectFrom("traces").selectAll().where("trace_id", "in", ids).orderBy("trace_id")),
      );
      rows.sort((a, b) => a.key - b.key);
      return write(
        tx,
        rows.map((row) => ({ row, derivation: byId.get(row.trace_id) as Derivation })),
      );
    },
  );
}

const PROGRESS = [
  "derived_revision",
  "derived_size",
  "generation",
  "receiver",
  "due_at",
  "redo_at",
  "open_generation",
] as const;

/** An insert that always conflicts is the one statement that changes many rows, each in its own way, in any database. */
const saveProgress = (engine: Engine, tx: Db, rows: TraceRow[]): Promise<unknown> =>
  engine.insertAll(tx, rows, (batch) =>
    tx
      .insertInto("traces")
      .values(batch)
      .onConflict((conflict) =>
        conflict
          .column("key")
          .doUpdateSet((eb) => Object.fromEntries(PROGRESS.map((name) => [name, eb.ref(`excluded.${name}`)]))),
      ),
  );

/** The trace stays stale if more spans have come since. */
function advanced({ row, derivation: { revision, size } }: Claim, generation: number): TraceRow {
  const caughtUp = row.revision === revision && { generation, receiver: null, due_at: null };
  return { ...row, derived_revision: revision, derived_size: size, ...caughtUp };
}

export const replaceTurns = (engine: Engine, derivations: Derivation[], generation: number): Promise<void> =>
  withTraces(engine, derivations, async (tx, all) => {
    const claims = all.filter(({ row, derivation }) => row.derived_revision <= derivation.revision);
    const rows = claims.map((claim) => ({
      ...advanced(claim, generation),
      redo_at: claim.derivation.lacksText ? Date.now() : null,
      open_generation: claim.derivation.openSpanIds ? generation : null,
    }));
    const derivedBefore = claims.flatMap(({ row }) => (row.derived_revision > 0 ? row.key : []));
    await together(
      saveProgress(engine, tx, rows),
      writeDerived(engine, tx, new Map(claims.map(({ row, derivation }) => [row.key, derivation])), derivedBefore),
    );
  });

/** Undefined unless each turn of the part goes on with one running turn, which none of its spans ends. */
function extended({ traceId, turns, openSpanIds }: Derivation, rows: TurnRow[]): Map<number, IndexedTurn> | undefined {
  const running = rows.map((row) => ({ key: row.key, turn: summaryOf(row) })).filter(({ turn }) => !turn.complete);
  const awaited = new Set(running.map(({ turn }) => turn.id));
  if (!openSpanIds || openSpanIds.some((spanId) => awaited.has(trajectoryId(traceId, spanId)))) return undefined;
  const changed = new Map<number, IndexedTurn>();
  for (const part of turns) {
    const [own, ...others] = running.filter(({ turn }) => turn.agent === part.agent && turn.run_id === part.run_id);
    if (!own || others.length > 0) return undefined;
    changed.set(own.key, extendTurn(changed.get(own.key) ?? own.turn, part));
  }
  return changed;
}

/** The traces of which some span had been counted before. */
async function noteSpans(engine: Engine, tx: Db, claims: Claim[]): Promise<Set<number>> {
  const rows = claims.flatMap(({ row, derivation }) =>
    (derivation.openSpanIds ?? []).map((span_id) => ({ trace_key: row.key, span_id })),
  );
  const insert = tx.insertInto("open_spans").onConflict((conflict) => conflict.doNothing());
  const noted = await engine.insertAll(tx, rows, (batch) => insert.values(batch).returning("trace_key"));
  const byTrace = Map.groupBy(noted, ({ trace_key }) => trace_key);
  const repeats = ({ row, derivation }: Claim): boolean =>
    (byTrace.get(row.key)?.length ?? 0) < (derivation.openSpanIds?.length ?? 0);
  return new Set(claims.filter(repeats).map(({ row }) => row.key));
}

async function turnsByTrace(tx: Db, claims: Claim[]): Promise<Map<number, TurnRow[]>> {
  const keys = claims.map(({ row }) => row.key);
  return Map.groupBy(await turnRowsOf(tx, keys), ({ trace_key }) => trace_key);
}

export const extendTurns = (engine: Engine, parts: Derivation[], generation: number): Promise<Derivation[]> =>
  withTraces(engine, parts, async (tx, all) => {
    // Otherwise another process has been here, and the trace is looked at anew if that left anything.
    const claims = all.filter(
      ({ row, derivation }) => row.derived_revision === derivation.openAt && row.open_generation === generation,
    );
    const [stored, repeating] = [await turnsByTrace(tx, claims), await noteSpans(engine, tx, claims)];
    const [added, dropped] = [new Map<number, IndexedTurn[]>(), [] as number[]];
    const [rows, refused]: [TraceRow[], Derivation[]] = [[], []];
    for (const claim of claims) {
      const { row, derivation } = claim;
      const changed = repeating.has(row.key) ? undefined : extended(derivation, stored.get(row.key) ?? []);
      if (!changed) {
        refused.push(derivation);
        continue;
      }
      added.set(row.key, [...changed.values()]);
      dropped.push(...changed.keys());
      const redoAt = row.redo_at ?? Date.now() + REDO_AFTER_MS + msFor(row.derived_size);
      rows.push({ ...advanced(claim, generation), redo_at: redoAt + msFor(derivation.newSize) });
    }
    const writing = writeTurns(engine, tx, added, { by: "key", keys: dropped });
    await together(
      saveProgress(engine, tx, rows),
      writing.then((change) => assessAround(engine, tx, change)),
    );
    return refused;
  });

export const addText = (engine: Engine, derivations: Derivation[], generation: number): Promise<void> =>
  withTraces(engine, derivations, async (tx, all) => {
    const claims = all.filter(
      ({ row, derivation }) => row.revision === derivation.revision && row.generation === generation,
    );
    const stored = await turnsByTrace(tx, claims);
    const entries = claims.flatMap(({ row, derivation }) => {
      const texts = new Map(derivation.turns.map(({ id, agent, search_text }) => [id + agent, search_text]));
      return (stored.get(row.key) ?? []).flatMap(({ key, id, agent }) => {
        const text = texts.get(id + agent);
        return text === undefined ? [] : { key, text };
      });
    });
    entries.sort((a, b) => a.key - b.key);
    await engine.textIndex(TURN_SEARCH).replace(tx, entries);
    await saveProgress(
      engine,
      tx,
      claims.map(({ row }) => ({ ...row, redo_at: null })),
    );
  });
