import type { Delivery } from "../../../analysis/derive.ts";
import { EventLoopShare } from "../../../lib/event-loop-share.ts";
import { arrivalOf } from "../../../storage/arrival.ts";
import { changeTraces, type Db, type Engine } from "../../../storage/engine.ts";
import { blankExtents, type Extent, packBlocks, writeBlocks } from "../../../storage/traces/blocks.ts";
import { readChunks, removeChunks, traceSizes, writeLaterChunks } from "../../../storage/traces/chunks.ts";

/** Undefined leaves the trace as it is. A changed trace is left stale. */
export type TraceChange = (trace: Delivery[]) => Delivery[] | undefined;

const [PAGE_TRACES, PAGE_BYTES] = [200, 4 * 1024 * 1024];
const UNDERIVED = { turns: [], outline: [], generation: 0 };

interface Trace {
  key: number;
  trace_id: string;
}

type Changed = Trace & { deliveries: Delivery[] };

async function pageAfter(db: Db, after: number): Promise<Trace[]> {
  const next = db.selectFrom("traces").select(["key", "trace_id"]).where("key", ">", after).orderBy("key");
  const traces = await next.limit(PAGE_TRACES).execute();
  const sizes = await traceSizes(
    db,
    traces.map(({ key }) => key),
  );
  let bytes = 0;
  return traces.filter(({ key }, index) => {
    bytes += sizes.get(key) ?? 0;
    return index === 0 || bytes <= PAGE_BYTES;
  });
}

async function changed(db: Db, traces: Trace[], change: TraceChange): Promise<Changed[]> {
  const stored = await readChunks(
    db,
    traces.map(({ trace_id }) => trace_id),
  );
  const found: Changed[] = [];
  const share = new EventLoopShare();
  for (const trace of traces) {
    const deliveries = change(stored.get(trace.trace_id) ?? []);
    if (deliveries) found.push({ ...trace, deliveries });
    if (share.isSpent) await share.giveWay();
  }
  return found;
}

/** Reads the traces again, as spans may have come since. Their age for retention stays. */
async function replaceSpans(engine: Engine, tx: Db, traces: Trace[], change: TraceChange): Promise<void> {
  const found = await changed(tx, traces, change);
  if (found.length === 0) return;
  const keys = found.map(({ key }) => key);
  const parts = found.flatMap(({ key, deliveries }) =>
    deliveries.map((delivery) => ({ key, ...arrivalOf(delivery, UNDERIVED) })),
  );
  await removeChunks(tx, keys);
  const extents = await writeBlocks(engine, tx, await packBlocks(parts.map(({ body }) => body)));
  const chunks = parts.map(({ key, digest, owner }, at) => ({
    trace_key: key,
    digest,
    owner,
    ...(extents[at] as Extent),
  }));
  await blankExtents(tx, await writeLaterChunks(engine, tx, chunks));
  await tx
    .updateTable("traces")
    .set((eb) => ({ revision: eb("revision", "+", 1), generation: 0 }))
    .where("key", "in", keys)
    .execute();
}

export async function rescreenTraces(engine: Engine, change: TraceChange, dryRun: boolean): Promise<number> {
  const { last } = await engine.reader
    .selectFrom("traces")
    .select((eb) => eb.fn.max<number | null>("key").as("last"))
    .executeTakeFirstOrThrow();
  let count = 0;
  for (let after = 0; after < (last ?? 0); ) {
    const page = await pageAfter(engine.reader, after);
    const found = await changed(engine.reader, page, change);
    if (!dryRun && found.length > 0) await changeTraces(engine, (tx) => replaceSpans(engine, tx, found, change));
    count += found.length;
    after = page.at(-1)?.key ?? Number.POSITIVE_INFINITY;
  }
  return count;
}
