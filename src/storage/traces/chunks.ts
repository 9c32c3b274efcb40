// A chunk is one arrival: an OTLP request with spans of one trace, kept as an extent of a block and a list of pieces.
import { type Expression, type SqlBool, sql } from "kysely";
import type { Delivery } from "../../analysis/derive.ts";
import { type Db, type Engine, inBatches } from "../engine.ts";
import { type Block, MissingPieces, type Packed, unpack, unpackKeys } from "../packed.ts";
import { bytesIn } from "../pieces.ts";
import type { Arrival, SpanStore } from "../span-store.ts";
import type { BodyRow } from "../warehouse.ts";
import { blankExtents, type Extent, type PackedBlock, writeBlocks } from "./blocks.ts";
import { readPieces, removePieces, writePieces } from "./piece-rows.ts";

const READ_ATTEMPTS = 3;

export interface PlacedArrival {
  arrival: Arrival;
  traceKey: number;
  /** The trace's, which is 1 only if this arrival is all that it holds. */
  revision: number;
  isRefused?: boolean;
}

const placeOf = ({ block_key, start }: Omit<Extent, "size">): string => `${block_key} ${start}`;

/** A trace's sizes grow by each of its arrivals as if it were new and had no pieces to hold. */
export const sizesOf = (arrivals: Arrival[]): { size: number; sent_size: number } => ({
  size: arrivals.reduce((sum, { body }) => sum + body.length, 0),
  sent_size: arrivals.reduce((sum, { body, pieces }) => sum + body.length + bytesIn(pieces), 0),
});

async function correctSizes(tx: Db, changes: { trace_key: number; size: number; sent?: number }[]): Promise<void> {
  const byTrace = Map.groupBy(changes, ({ trace_key }) => trace_key);
  await inBatches([...byTrace], async (batch) => {
    const rows = batch.map(([key, own]) => {
      const sums = [own.reduce((sum, { size }) => sum + size, 0), own.reduce((sum, { sent = 0 }) => sum + sent, 0)];
      return `(${[key, ...sums].join(", ")})`;
    });
    const update = sql`with changes (trace_key, held, sent) as (values ${sql.raw(rows.join(", "))})
      update traces set size = size + held, sent_size = sent_size + sent from changes where key = trace_key`;
    return (await update.execute(tx)).rows;
  });
}

/**
 * `blocks` hold every arrival, and the traces' sizes count them by `sizesOf`. Those that are refused, or that their trace
 * holds already, are taken out of both.
 */
export async function writeChunks(
  engine: Engine,
  tx: Db,
  placed: PlacedArrival[],
  blocks: PackedBlock[],
): Promise<void> {
  const extents = await writeBlocks(engine, tx, blocks);
  const { lists, added } = await writePieces(
    engine,
    tx,
    placed.map(({ arrival, traceKey, isRefused }) => ({ traceKey, pieces: isRefused ? [] : arrival.pieces })),
  );
  const chunks = placed.map(({ arrival: { digest, owner, pieces }, traceKey, revision }, at) => ({
    trace_key: traceKey,
    digest,
    revision,
    owner,
    ...(extents[at] as Extent),
    piece_keys: lists[at] ?? null,
    piece_bytes: bytesIn(pieces),
  }));
  const {
    first = [],
    later = [],
    refused = [],
  } = Object.groupBy(chunks, ({ revision }, at) =>
    placed[at]?.isRefused ? "refused" : revision === 1 ? "first" : "later",
  );
  await engine.insertAll(tx, first, (batch) => tx.insertInto("span_chunks").values(batch));
  const written = await engine.insertAll(tx, later, (batch) =>
    tx
      .insertInto("span_chunks")
      .values(batch)
      .onConflict((conflict) => conflict.doNothing())
      .returning(["block_key", "start"]),
  );
  const places = new Set(written.map(placeOf));
  const leftOut = [...later.filter((chunk) => !places.has(placeOf(chunk))), ...refused];
  await blankExtents(engine, tx, leftOut);
  await correctSizes(tx, [
    ...added,
    ...leftOut.map(({ trace_key, size, piece_bytes }) => ({ trace_key, size: -size, sent: -size - piece_bytes })),
  ]);
}

type Wanted = Parameters<SpanStore["readPacked"]>[0];

/** The literal lets the database use its index of later chunks. */
const areAfter = (revision: number | undefined): Expression<SqlBool> =>
  revision === undefined ? sql`true` : sql`span_chunks.revision > 1 and span_chunks.revision > ${revision}`;

export async function readPacked(engine: Engine, db: Db, traces: Wanted): Promise<Packed> {
  const columns = ["trace_id", "revision", "owner", "block_key", "start", "size", "piece_keys", "piece_bytes"] as const;
  // One statement, so that no erasure comes between a chunk and its block. Each block comes with its first chunk.
  const query = (batch: Wanted, openAt: number | undefined) =>
    db
      .selectFrom((eb) =>
        eb
          .selectFrom("traces")
          .innerJoin("span_chunks", "span_chunks.trace_key", "traces.key")
          .select(["trace_id", "owner", "block_key", "start", "span_chunks.size", "piece_keys", "piece_bytes"])
          .select("span_chunks.revision")
          .select(sql<number>`min(start) over (partition by block_key)`.as("first"))
          .where(
            "trace_id",
            "in",
            batch.map(({ traceId }) => traceId),
          )
          .where(areAfter(openAt))
          .as("chunks"),
      )
      .leftJoin("span_blocks", (join) => join.onRef("key", "=", "block_key").onRef("start", "=", "first"))
      .select([...columns, "parts", "format", "body"]);
  const groups = [...Map.groupBy(traces, ({ openAt }) => openAt)];
  const rows = await Promise.all(groups.map(([openAt, group]) => inBatches(group, (batch) => query(batch, openAt))));
  const stored: (Block & BodyRow)[] = [];
  const all = rows.flat().map(({ parts, format, body, ...chunk }) => {
    if (parts !== null && format !== null && body !== null) stored.push({ key: chunk.block_key, parts, format, body });
    return chunk;
  });
  await engine.warehouse?.fill("span_blocks", stored);
  const blocks = new Map(stored.filter(({ body }) => body.length > 0).map((block) => [block.key, block]));
  const byTrace = Map.groupBy(all, ({ trace_id }) => trace_id);
  const chunks = traces.flatMap(({ traceId, revision = Number.POSITIVE_INFINITY }) => {
    const own = byTrace.get(traceId) ?? [];
    const wanted = own.filter((chunk) => chunk.revision <= revision);
    // A trace that was rewritten meanwhile has nothing that old.
    return wanted.length > 0 ? wanted : own;
  });
  chunks.sort((a, b) => a.block_key - b.block_key || a.start - b.start);
  const keys = new Set(chunks.flatMap(({ piece_keys }) => (piece_keys ? unpackKeys(piece_keys) : [])));
  return { chunks, blocks, pieces: await readPieces(engine, db, [...keys]) };
}

export async function readChunks(engine: Engine, db: Db, traceIds: string[]): Promise<Map<string, Delivery[]>> {
  for (let attempt = 1; ; attempt++) {
    const packed = await readPacked(
      engine,
      db,
      [...new Set(traceIds)].map((traceId) => ({ traceId })),
    );
    try {
      return new Map(unpack(packed));
    } catch (error) {
      if (!(error instanceof MissingPieces) || attempt === READ_ATTEMPTS) throw error;
    }
  }
}

export async function removeChunks(engine: Engine, tx: Db, traceKeys: number[]): Promise<void> {
  const removed = await inBatches(traceKeys, (batch) =>
    tx
      .deleteFrom("span_chunks")
      .where("trace_key", "in", batch)
      .returning(["block_key", "start", "size", "piece_bytes"]),
  );
  await blankExtents(engine, tx, removed);
  if (removed.some(({ piece_bytes }) => piece_bytes > 0)) await removePieces(tx, traceKeys);
}
