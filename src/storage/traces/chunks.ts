// A chunk is one arrival: an OTLP request with spans of one trace, kept as an extent of a block and a list of pieces.
import { sql } from "kysely";
import type { Delivery } from "../../analysis/derive.ts";
import { decodeProtobuf } from "../../otlp/protobuf.ts";
import { bytesIn } from "../arrival.ts";
import { type Db, type Engine, inBatches } from "../engine.ts";
import { withPieces } from "../pieces.ts";
import type { Arrival } from "../span-store.ts";
import { blankExtents, type Extent, inflate, type PackedBlock, writeBlocks } from "./blocks.ts";
import { readPieces, removePieces, unpackKeys, writePieces } from "./piece-rows.ts";

const READ_ATTEMPTS = 3;

export interface PlacedArrival {
  arrival: Arrival;
  traceKey: number;
  /** `first` is for a trace that held nothing. */
  fate: "first" | "later" | "refused";
}

const placeOf = ({ block_key, start }: Omit<Extent, "size">): string => `${block_key} ${start}`;

/** `blocks` hold every arrival. Those that are refused, or that their trace holds already, are blanked there. */
export async function writeChunks(
  engine: Engine,
  tx: Db,
  placed: PlacedArrival[],
  blocks: PackedBlock[],
): Promise<void> {
  const extents = await writeBlocks(engine, tx, blocks);
  const lists = await writePieces(
    engine,
    tx,
    placed.map(({ arrival, traceKey, fate }) => ({ traceKey, pieces: fate === "refused" ? [] : arrival.pieces })),
  );
  const chunks = placed.map(({ arrival: { digest, owner, pieces }, traceKey }, at) => ({
    trace_key: traceKey,
    digest,
    owner,
    ...(extents[at] as Extent),
    piece_keys: lists[at] ?? null,
    piece_bytes: bytesIn(pieces),
  }));
  const { first = [], later = [], refused = [] } = Object.groupBy(chunks, (_, at) => placed[at]?.fate ?? "refused");
  await engine.insertAll(tx, first, (batch) => tx.insertInto("span_chunks").values(batch));
  const written = await engine.insertAll(tx, later, (batch) =>
    tx
      .insertInto("span_chunks")
      .values(batch)
      .onConflict((conflict) => conflict.doNothing())
      .returning(["block_key", "start"]),
  );
  const places = new Set(written.map(placeOf));
  await blankExtents(tx, [...later.filter((chunk) => !places.has(placeOf(chunk))), ...refused]);
}

type Read = Delivery & { trace_id: string };

/** Undefined if a trace was erased or rewritten between reading its chunks and its pieces. */
async function readBatch(db: Db, traceIds: string[]): Promise<Read[] | undefined> {
  const columns = ["trace_id", "owner", "block_key", "start", "size", "piece_keys", "piece_bytes"] as const;
  // One statement, so that no erasure comes between a chunk and its block. Each block comes with its first chunk.
  const rows = await db
    .selectFrom((eb) =>
      eb
        .selectFrom("traces")
        .innerJoin("span_chunks", "span_chunks.trace_key", "traces.key")
        .select(columns)
        .select(sql<number>`min(start) over (partition by block_key)`.as("first"))
        .where("trace_id", "in", traceIds)
        .as("chunks"),
    )
    .leftJoin("span_blocks", (join) => join.onRef("key", "=", "block_key").onRef("start", "=", "first"))
    .select([...columns, "format", "body"])
    .execute();
  rows.sort((a, b) => a.block_key - b.block_key || a.start - b.start);
  const stored = rows.some(({ piece_keys }) => piece_keys) ? await readPieces(db, traceIds) : undefined;
  const chunks: Read[] = [];
  let bytes: Buffer = Buffer.alloc(0);
  for (const { trace_id, owner, start, size, piece_keys, piece_bytes, format, body } of rows) {
    if (format !== null && body !== null) bytes = inflate({ format, body });
    // Spans keep views of their bytes, which would keep a shared block in memory.
    const { spans } = decodeProtobuf(size === bytes.length ? bytes : Buffer.copyBytesFrom(bytes, start, size));
    const keys = piece_keys ? unpackKeys(piece_keys) : [];
    const pieces = keys.flatMap((key) => stored?.get(key) ?? []);
    if (pieces.length < keys.length || bytesIn(pieces) !== piece_bytes) return undefined;
    chunks.push({ trace_id, owner, spans: piece_keys ? spans.map((span) => withPieces(span, pieces)) : spans });
  }
  return chunks;
}

export async function readChunks(db: Db, traceIds: string[]): Promise<Map<string, Delivery[]>> {
  const chunks = await inBatches(traceIds, async (batch) => {
    for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      const read = await readBatch(db, batch);
      if (read) return read;
    }
    throw new Error("stored spans refer to pieces that the store lacks");
  });
  const traces = [...Map.groupBy(chunks, ({ trace_id }) => trace_id)];
  return new Map(traces.map(([traceId, held]) => [traceId, held.map(({ owner, spans }) => ({ owner, spans }))]));
}

export async function removeChunks(tx: Db, traceKeys: number[]): Promise<void> {
  const removed = await inBatches(traceKeys, (batch) =>
    tx
      .deleteFrom("span_chunks")
      .where("trace_key", "in", batch)
      .returning(["block_key", "start", "size", "piece_bytes"]),
  );
  await blankExtents(tx, removed);
  if (removed.some(({ piece_bytes }) => piece_bytes > 0)) await removePieces(tx, traceKeys);
}

/** Before compression. `held` counts each piece once, and is about what reading the trace takes of memory. */
export async function traceSizes(db: Db, keys: number[]): Promise<Map<number, { held: number; sent: number }>> {
  const rows = await inBatches(keys, (batch) =>
    db
      .selectFrom("span_chunks")
      .select((eb) => [
        "trace_key",
        eb.fn.sum("size").as("own"),
        eb.fn.sum("piece_bytes").as("repeated"),
        eb
          .selectFrom("piece_uses")
          .select(({ fn }) => fn.sum("piece_uses.size").as("size"))
          .whereRef("piece_uses.trace_key", "=", "span_chunks.trace_key")
          .as("distinct"),
      ])
      .where("trace_key", "in", batch)
      .groupBy("trace_key"),
  );
  return new Map(
    rows.map(({ trace_key, own, repeated, distinct }) => [
      trace_key,
      { held: Number(own) + Number(distinct), sent: Number(own) + Number(repeated) },
    ]),
  );
}
