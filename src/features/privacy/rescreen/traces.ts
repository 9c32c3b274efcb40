import type { Delivery } from "../../../analysis/derive.ts";
import { EventLoopShare } from "../../../lib/event-loop-share.ts";
import { arrivalOf } from "../../../storage/arrival.ts";
import { changeTraces, type Db, type Engine } from "../../../storage/engine.ts";
import type { Piece } from "../../../storage/pieces.ts";
import type { Arrival } from "../../../storage/span-store.ts";
import { packBlocks } from "../../../storage/traces/blocks.ts";
import { type PlacedArrival, readChunks, removeChunks, sizesOf, writeChunks } from "../../../storage/traces/chunks.ts";

/** Gives what becomes of each delivery of a trace, or undefined to leave that as it is. A changed trace is left stale. */
export type TraceChange = (trace: Delivery[]) => (delivery: Delivery) => Delivery | undefined;

const [PAGE_TRACES, PAGE_BYTES] = [200, 4 * 1024 * 1024];

interface Trace {
  key: number;
  trace_id: string;
}

type Changed = Trace & { arrivals: Arrival[] };

async function pageAfter(db: Db, after: number): Promise<Trace[]> {
  const next = db.selectFrom("traces").select(["key", "trace_id", "size"]).where("key", ">", after).orderBy("key");
  const traces = await next.limit(PAGE_TRACES).execute();
  let bytes = 0;
  return traces.filter(({ size }, index) => {
    bytes += size;
    return index === 0 || bytes <= PAGE_BYTES;
  });
}

/** Packs a trace's deliveries one by one and keeps one copy of each piece, as all of them whole might not fit in memory. */
function packer(): (delivery: Delivery) => Arrival {
  const kept = new Map<string, Piece>();
  function shared({ hash, bytes }: Piece): Piece {
    const name = hash.toString("hex");
    if (!kept.has(name)) kept.set(name, { hash, bytes: Buffer.from(bytes) });
    return kept.get(name) as Piece;
  }
  return (delivery) => {
    const arrival = arrivalOf(delivery);
    return { ...arrival, pieces: arrival.pieces.map(shared) };
  };
}

async function changed(engine: Engine, db: Db, traces: Trace[], change: TraceChange): Promise<Changed[]> {
  const stored = await readChunks(
    engine,
    db,
    traces.map(({ trace_id }) => trace_id),
  );
  const found: Changed[] = [];
  const share = new EventLoopShare();
  for (const trace of traces) {
    const deliveries = stored.get(trace.trace_id) ?? [];
    const [changeOf, pack, packed] = [change(deliveries), packer(), new Map<Delivery, Arrival>()];
    for (const delivery of deliveries) {
      const after = changeOf(delivery);
      if (after) packed.set(delivery, pack(after));
      if (share.isSpent) await share.giveWay();
    }
    if (packed.size > 0) found.push({ ...trace, arrivals: deliveries.map((one) => packed.get(one) ?? pack(one)) });
  }
  return found;
}

/** Reads the traces again, as spans may have come since. Their age for retention stays. */
async function replaceSpans(engine: Engine, tx: Db, traces: Trace[], change: TraceChange): Promise<void> {
  const found = await changed(engine, tx, traces, change);
  if (found.length === 0) return;
  const placed: PlacedArrival[] = [];
  for (const { key, arrivals } of found) {
    const { revision } = await tx
      .updateTable("traces")
      .set((eb) => ({ revision: eb("revision", "+", 1) }))
      .set({ generation: 0, open_generation: null, derived_size: 0, ...sizesOf(arrivals) })
      .where("key", "=", key)
      .returning("revision")
      .executeTakeFirstOrThrow();
    for (const arrival of arrivals) placed.push({ arrival, traceKey: key, revision });
  }
  await removeChunks(
    engine,
    tx,
    found.map(({ key }) => key),
  );
  await writeChunks(engine, tx, placed, await packBlocks(placed.map(({ arrival }) => arrival.body)));
}

export async function rescreenTraces(engine: Engine, change: TraceChange, dryRun: boolean): Promise<number> {
  const { last } = await engine.reader
    .selectFrom("traces")
    .select((eb) => eb.fn.max<number | null>("key").as("last"))
    .executeTakeFirstOrThrow();
  let count = 0;
  for (let after = 0; after < (last ?? 0); ) {
    const page = await pageAfter(engine.reader, after);
    const found = await changed(engine, engine.reader, page, change);
    if (!dryRun && found.length > 0) await changeTraces(engine, (tx) => replaceSpans(engine, tx, found, change));
    count += found.length;
    after = page.at(-1)?.key ?? Number.POSITIVE_INFINITY;
  }
  return count;
}
