// A chunk is one arrival: an OTLP request with spans of one trace, kept as an extent of a block.
import { sql } from "kysely";
import type { Delivery } from "../../analysis/derive.ts";
import { decodeProtobuf } from "../../otlp/protobuf.ts";
import { type Db, type Engine, inBatches } from "../engine.ts";
import type { Tables } from "../tables.ts";
import { blankExtents, type Extent, inflate } from "./blocks.ts";

export type Chunk = Tables["span_chunks"];

const placeOf = ({ block_key, start }: Omit<Extent, "size">): string => `${block_key} ${start}`;

/** For traces that held nothing. */
export async function writeFirstChunks(engine: Engine, tx: Db, chunks: Chunk[]): Promise<void> {
  await engine.insertAll(tx, chunks, (batch) => tx.insertInto("span_chunks").values(batch));
}

/** Leaves out the chunks that their traces hold already, and returns those. */
export async function writeLaterChunks(engine: Engine, tx: Db, chunks: Chunk[]): Promise<Chunk[]> {
  const written = await engine.insertAll(tx, chunks, (batch) =>
    tx
      .insertInto("span_chunks")
      .values(batch)
      .onConflict((conflict) => conflict.doNothing())
      .returning(["block_key", "start"]),
  );
  const places = new Set(written.map(placeOf));
  return chunks.filter((chunk) => !places.has(placeOf(chunk)));
}

export async function readChunks(db: Db, traceIds: string[]): Promise<Map<string, Delivery[]>> {
  const chunks = await inBatches(traceIds, async (batch) => {
    // One statement, so that no erasure comes between a chunk and its block. Each block comes with its first chunk.
    const rows = await db
      .selectFrom((eb) =>
        eb
          .selectFrom("traces")
          .innerJoin("span_chunks", "span_chunks.trace_key", "traces.key")
          .select(["trace_id", "owner", "block_key", "start", "size"])
          .select(sql<number>`min(start) over (partition by block_key)`.as("first"))
          .where("trace_id", "in", batch)
          .as("chunks"),
      )
      .leftJoin("span_blocks", (join) => join.onRef("key", "=", "block_key").onRef("start", "=", "first"))
      .select(["trace_id", "owner", "block_key", "start", "size", "format", "body"])
      .execute();
    rows.sort((a, b) => a.block_key - b.block_key || a.start - b.start);
    let bytes: Buffer = Buffer.alloc(0);
    return rows.map(({ trace_id, owner, start, size, format, body }) => {
      if (format !== null && body !== null) bytes = inflate({ format, body });
      // Spans keep views of their bytes, which would keep a shared block in memory.
      const own = size === bytes.length ? bytes : Buffer.copyBytesFrom(bytes, start, size);
      return { trace_id, owner, spans: decodeProtobuf(own).spans };
    });
  });
  const traces = [...Map.groupBy(chunks, ({ trace_id }) => trace_id)];
  return new Map(traces.map(([traceId, held]) => [traceId, held.map(({ owner, spans }) => ({ owner, spans }))]));
}

export async function removeChunks(tx: Db, traceKeys: number[]): Promise<void> {
  const extents = await inBatches(traceKeys, (batch) =>
    tx.deleteFrom("span_chunks").where("trace_key", "in", batch).returning(["block_key", "start", "size"]),
  );
  await blankExtents(tx, extents);
}

/** Before compression. */
export async function traceSizes(db: Db, keys: number[]): Promise<Map<number, number>> {
  const rows = await inBatches(keys, (batch) =>
    db
      .selectFrom("span_chunks")
      .select((eb) => ["trace_key", eb.fn.sum<number>("size").as("size")])
      .where("trace_key", "in", batch)
      .groupBy("trace_key"),
  );
  return new Map(rows.map(({ trace_key, size }) => [trace_key, Number(size)]));
}
