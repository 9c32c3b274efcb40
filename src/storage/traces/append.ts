import { changeTraces, type Db, type Engine, together } from "../engine.ts";
import { type Arrival, type ArrivalResult, type Derived, MAX_TRACE_BYTES } from "../span-store.ts";
import { blankExtents, type Extent, type PackedBlock, packBlocks, writeBlocks } from "./blocks.ts";
import { type Chunk, traceSizes, writeFirstChunks, writeLaterChunks } from "./chunks.ts";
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

interface Placed {
  arrival: Arrival;
  traceKey: number;
  result: Exclude<ArrivalResult, "erased">;
}

async function place(engine: Engine, tx: Db, arrivals: Arrival[]): Promise<Placed[]> {
  const touched = await touchTraces(engine, tx, arrivals);
  const traces = new Map(touched.map((trace) => [trace.trace_id, trace]));
  const sizes = await traceSizes(
    tx,
    touched.filter(({ revision }) => revision > 1).map(({ key }) => key),
  );
  return arrivals.map((arrival) => {
    const { key, revision } = traces.get(arrival.traceId) as TraceRow;
    const held = sizes.get(key) ?? 0;
    sizes.set(key, held + arrival.body.length);
    const result = revision === 1 ? "derived" : held < MAX_TRACE_BYTES ? "stale" : "trace_too_large";
    return { arrival, traceKey: key, result };
  });
}

/** The blocks hold every placed arrival. The few that turn out not to be kept are blanked. */
async function writeSpans(engine: Engine, tx: Db, placed: Placed[], blocks: PackedBlock[]): Promise<void> {
  const extents = await writeBlocks(engine, tx, blocks);
  const chunks: Record<Placed["result"], Chunk[]> = { derived: [], stale: [], trace_too_large: [] };
  for (const [index, { arrival, traceKey, result }] of placed.entries()) {
    const { block_key, start, size } = extents[index] as Extent;
    chunks[result].push({ trace_key: traceKey, digest: arrival.digest, owner: arrival.owner, block_key, start, size });
  }
  await writeFirstChunks(engine, tx, chunks.derived);
  const repeated = await writeLaterChunks(engine, tx, chunks.stale);
  await blankExtents(tx, [...repeated, ...chunks.trace_too_large]);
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
    for (const { arrival, traceKey, result } of placed) if (result === "derived") derived.set(traceKey, arrival);
    await together(
      writeDerived(engine, tx, derived, []),
      (erased.size > 0 ? pack(kept) : packing).then((blocks) => writeSpans(engine, tx, placed, blocks)),
    );
    const results = new Map(placed.map(({ arrival, result }) => [arrival, result]));
    return arrivals.map((arrival) => results.get(arrival) ?? "erased");
  });
  await together(packing, storing);
  return storing;
}
