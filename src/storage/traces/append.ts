import { sql } from "kysely";
import { deriveTrace } from "../../analysis/derived.ts";
import { EventLoopShare } from "../../lib/event-loop-share.ts";
import type { Db, Engine } from "../engine.ts";
import { spansOfChunk } from "../packed.ts";
import { StoredPiece } from "../pieces.ts";
import { type Arrival, type ArrivalResult, MAX_SENT_TRACE_BYTES, MAX_TRACE_BYTES } from "../span-store.ts";
import { lastErasure } from "../tombstones.ts";
import { type PackedBlock, packBlocks } from "./blocks.ts";
import { type PlacedArrival, sizesOf, writeChunks } from "./chunks.ts";
import { type CountedTrace, countSpans, firstSpansOf, type SentSpans, sentIn } from "./count-spans.ts";
import { type Part, writeUnlessErased } from "./keep-out.ts";

/** How long spans may wait for their root while more keep coming and nobody reads. */
const PATIENCE_MS = 5000;

type Place = Omit<PlacedArrival, "arrival">;

interface Placing {
  placed: PlacedArrival[];
  /** The traces that take their arrivals. */
  counted: CountedTrace[];
}

/** Creates or marks each trace, in one order, so that two replicas never wait for each other's rows in a ring. */
async function place(engine: Engine, tx: Db, arrivals: Arrival[], receiver: number): Promise<Placing> {
  const now = Date.now();
  const byTrace = Map.groupBy(arrivals, ({ traceId }) => traceId);
  const sent = new Map(byTrace.entries().map(([traceId, own]) => [traceId, sentIn(own)]));
  const rows = [...byTrace.keys()].sort().map((trace_id) => {
    const own = byTrace.get(trace_id) ?? [];
    const due_at = own.some(({ hasRoot }) => hasRoot) ? now : now + PATIENCE_MS;
    const underived = { derived_revision: 0, derived_size: 0, generation: 0 };
    const held = { ...sizesOf(own), first_spans: firstSpansOf(sent.get(trace_id) as SentSpans) };
    return { trace_id, received_at: now, revision: own.length, receiver, due_at, ...underived, ...held };
  });
  const touched = await engine.insertAll(tx, rows, (batch) =>
    tx
      .insertInto("traces")
      .values(batch)
      .onConflict((conflict) =>
        conflict.column("trace_id").doUpdateSet({
          revision: sql`traces.revision + 1`,
          generation: sql`0`,
          received_at: sql`excluded.received_at`,
          size: sql`traces.size + excluded.size`,
          sent_size: sql`traces.sent_size + excluded.sent_size`,
          receiver: sql`excluded.receiver`,
          due_at: sql`case when traces.due_at < excluded.due_at then traces.due_at else excluded.due_at end`,
        }),
      )
      .returning(["key", "trace_id", "revision", "size", "sent_size", "first_spans"]),
  );
  const [places, counted] = [new Map<string, Place>(), [] as CountedTrace[]];
  for (const { key, trace_id, revision, size, sent_size, first_spans: firstSpans } of touched) {
    const own = sizesOf(byTrace.get(trace_id) ?? []);
    const isRefused = size - own.size >= MAX_TRACE_BYTES || sent_size - own.sent_size >= MAX_SENT_TRACE_BYTES;
    places.set(trace_id, { traceKey: key, revision, isRefused });
    const isNew = size === own.size && firstSpans !== null;
    if (!isRefused) counted.push({ key, sent: sent.get(trace_id) as SentSpans, isNew, firstSpans });
  }
  return { placed: arrivals.map((arrival) => ({ arrival, ...(places.get(arrival.traceId) as Place) })), counted };
}

/** Only spans from before an erasure are derived here, to refuse an erased user's before they touch the disk. */
async function partsOf(tx: Db, arrivals: Arrival[]): Promise<(Part & { arrival: Arrival })[]> {
  const erasedAt = (await lastErasure(tx)) ?? -1;
  const [parts, share] = [[] as (Part & { arrival: Arrival })[], new EventLoopShare()];
  for (const arrival of arrivals) {
    const { traceId, owner, body, pieces, erasableFrom } = arrival;
    if (erasableFrom > erasedAt) {
      parts.push({ traceId, owner, arrival });
      continue;
    }
    if (share.isSpent) await share.giveWay();
    const spans = spansOfChunk(
      body,
      pieces.map(({ bytes }) => new StoredPiece(bytes)),
    );
    const derived = deriveTrace([{ owner, spans }], { rules: [], activations: new Map(), prices: [] }, "part");
    parts.push({ ...derived, traceId, owner, arrival });
  }
  return parts;
}

/** `receiver` names this process, which is the first to index what it appends. */
export async function appendArrivals(engine: Engine, arrivals: Arrival[], receiver: number): Promise<ArrivalResult[]> {
  const pack = (some: Arrival[]): Promise<PackedBlock[]> => packBlocks(some.map(({ body }) => body));
  // Before the transaction, which on SQLite would keep the index from writing meanwhile.
  const blocks = await pack(arrivals);
  const placed = await writeUnlessErased(
    engine,
    (tx) => partsOf(tx, arrivals),
    async (tx, parts) => {
      const kept = parts.map(({ arrival }) => arrival);
      const { placed, counted } = await place(engine, tx, kept, receiver);
      await writeChunks(engine, tx, placed, kept.length < arrivals.length ? await pack(kept) : blocks);
      await countSpans(engine, tx, counted, receiver);
      return placed;
    },
  );
  const results = new Map<Arrival, ArrivalResult>(
    placed.map(({ arrival, isRefused }) => [arrival, isRefused ? "trace_too_large" : "stored"]),
  );
  return arrivals.map((arrival) => results.get(arrival) ?? "erased");
}
