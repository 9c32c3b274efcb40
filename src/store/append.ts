import { type Arrival, type ArrivalResult, type Derived, MAX_TRACE_BYTES } from "../trajectories/stores.ts";
import { blankExtents, type Extent, packBlocks, writeBlocks } from "./blocks.ts";
import { type Chunk, traceSizes, writeFirstChunks, writeLaterChunks } from "./chunks.ts";
import { writeDerived } from "./derived.ts";
import { changeTraces, type Db, type Engine } from "./engine.ts";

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

export function appendArrivals(engine: Engine, arrivals: Arrival[]): Promise<ArrivalResult[]> {
  // Packed before the lock is taken. The few arrivals that turn out not to be kept are blanked afterwards.
  const blocks = packBlocks(arrivals.map(({ body }) => body));
  return changeTraces(engine, async (tx) => {
    const touched = await touchTraces(engine, tx, arrivals);
    const traces = new Map(touched.map((trace) => [trace.trace_id, trace]));
    const sizes = await traceSizes(
      tx,
      touched.filter(({ revision }) => revision > 1).map(({ key }) => key),
    );
    const extents = await writeBlocks(engine, tx, blocks);

    const chunks: Record<ArrivalResult, Chunk[]> = { derived: [], stale: [], trace_too_large: [] };
    const derived = new Map<number, Derived>();
    const results = arrivals.map((arrival, index): ArrivalResult => {
      const { key, revision } = traces.get(arrival.traceId) as TraceRow;
      const { block_key, start, size } = extents[index] as Extent;
      const held = sizes.get(key) ?? 0;
      sizes.set(key, held + size);
      if (revision === 1) derived.set(key, arrival);
      const result = revision === 1 ? "derived" : held < MAX_TRACE_BYTES ? "stale" : "trace_too_large";
      chunks[result].push({ trace_key: key, digest: arrival.digest, owner: arrival.owner, block_key, start, size });
      return result;
    });

    await writeFirstChunks(engine, tx, chunks.derived);
    const repeated = await writeLaterChunks(engine, tx, chunks.stale);
    await blankExtents(tx, [...repeated, ...chunks.trace_too_large]);
    await writeDerived(engine, tx, derived, []);
    return results;
  });
}
