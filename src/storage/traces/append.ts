import { bytesIn } from "../arrival.ts";
import { changeTraces, type Db, type Engine, together } from "../engine.ts";
import {
  type Arrival,
  type ArrivalResult,
  type Derived,
  MAX_SENT_TRACE_BYTES,
  MAX_TRACE_BYTES,
} from "../span-store.ts";
import { type PackedBlock, packBlocks } from "./blocks.ts";
import { type PlacedArrival, traceSizes, writeChunks } from "./chunks.ts";
import { writeDerived } from "./derived.ts";
import { keepOutErased } from "./keep-out.ts";

interface TraceRow {
  key: number;
  trace_id: string;
  revision: number;
}

/** Creates or marks each trace. Its revision comes back as 1 only if this arrival is all that it holds. */
function touchTraces(engine: Engine, tx: Db, arrivals: Arrival[]): Promise<TraceRow[]> {
  const now = Date.now();
  const rows = [...Map.groupBy(arrivals, ({ traceId }) => traceId)].map(([trace_id, { length, 0: first }]) => ({
    trace_id,
    received_at: now,
    revision: length,
    derived_revision: length === 1 ? 1 : 0,
    generation: length === 1 && first ? first.generation : 0,
  }));
  return engine.insertAll(tx, rows, (batch) =>
    tx
      .insertInto("traces")
      .values(batch)
      .onConflict((conflict) =>
        conflict.column("trace_id").doUpdateSet((eb) => ({
          revision: eb("traces.revision", "+", eb.lit(1)),
          generation: eb.lit(0),
          received_at: eb.ref("excluded.received_at"),
        })),
      )
      .returning(["key", "trace_id", "revision"]),
  );
}

const RESULTS = { first: "derived", later: "stale", refused: "trace_too_large" } as const;

async function place(engine: Engine, tx: Db, arrivals: Arrival[]): Promise<PlacedArrival[]> {
  const touched = await touchTraces(engine, tx, arrivals);
  const traces = new Map(touched.map((trace) => [trace.trace_id, trace]));
  const sizes = await traceSizes(
    tx,
    touched.filter(({ revision }) => revision > 1).map(({ key }) => key),
  );
  return arrivals.map((arrival) => {
    const { key, revision } = traces.get(arrival.traceId) as TraceRow;
    const { held = 0, sent = 0 } = sizes.get(key) ?? {};
    // Its pieces count as held from the next commit, when it is known which are new.
    sizes.set(key, { held: held + arrival.body.length, sent: sent + arrival.body.length + bytesIn(arrival.pieces) });
    const hasRoom = held < MAX_TRACE_BYTES && sent < MAX_SENT_TRACE_BYTES;
    return { arrival, traceKey: key, fate: revision === 1 ? "first" : hasRoom ? "later" : "refused" };
  });
}

export async function appendArrivals(engine: Engine, arrivals: Arrival[]): Promise<ArrivalResult[]> {
  // Compressed while the lock is taken and the turns are written.
  const pack = (some: Arrival[]): Promise<PackedBlock[]> => packBlocks(some.map(({ body }) => body));
  const packing = pack(arrivals);
  const storing = changeTraces(engine, async (tx) => {
    const erased = await keepOutErased(engine, tx, arrivals);
    const kept = arrivals.filter((arrival) => !erased.has(arrival));
    const placed = await place(engine, tx, kept);
    const derived = new Map<number, Derived>();
    for (const { arrival, traceKey, fate } of placed) if (fate === "first") derived.set(traceKey, arrival);
    await together(
      writeDerived(engine, tx, derived, []),
      (erased.size > 0 ? pack(kept) : packing).then((blocks) => writeChunks(engine, tx, placed, blocks)),
    );
    const results = new Map(placed.map(({ arrival, fate }) => [arrival, RESULTS[fate]]));
    return arrivals.map((arrival) => results.get(arrival) ?? "erased");
  });
  await together(packing, storing);
  return storing;
}
