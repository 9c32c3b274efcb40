// Spans rest in compressed blocks. Arrivals of one commit share a block, so a prompt that they repeat is stored once.
import { promisify } from "node:util";
import { constants, zstdCompress, zstdCompressSync } from "node:zlib";
import { discard } from "../../lib/discard.ts";
import { EventLoopShare } from "../../lib/event-loop-share.ts";
import { type Db, deleteIn, type Engine, inBatches, insertKeyed } from "../engine.ts";
import { type Block, inflate, SHARED_BLOCK_BYTES, ZSTD_PROTOBUF } from "../packed.ts";

const COMPRESSION = { [constants.ZSTD_c_compressionLevel]: 3, [constants.ZSTD_c_checksumFlag]: 1 };

/** Where some bytes lie in an inflated block. */
export interface Extent {
  block_key: number;
  start: number;
  size: number;
}

export interface PackedBlock extends Block {
  sizes: number[];
}

export async function deflate(bytes: Uint8Array): Promise<Buffer> {
  // Told the size, zstd sets up tables to match instead of those for a stream of any length.
  const options = {
    params: COMPRESSION,
    pledgedSrcSize: bytes.length,
    chunkSize: 1024 + Math.min(bytes.length, SHARED_BLOCK_BYTES / 2),
  };
  // A shared block takes less time to compress than to wait for another thread's answer.
  return (bytes.length > SHARED_BLOCK_BYTES ? promisify(zstdCompress) : zstdCompressSync)(bytes, options);
}

export async function packBlocks(parts: Buffer[]): Promise<PackedBlock[]> {
  const groups: Buffer[][] = [];
  let room = 0;
  for (const part of parts) {
    if (part.length > room || groups.length === 0) {
      groups.push([]);
      room = SHARED_BLOCK_BYTES;
    }
    groups.at(-1)?.push(part);
    room -= part.length;
  }
  const blocks: PackedBlock[] = [];
  const share = new EventLoopShare();
  // One after another, since each compressor takes several times its block in memory.
  for (const group of groups) {
    if (share.isSpent) await share.giveWay();
    const joined = Buffer.concat(group);
    blocks.push({ format: ZSTD_PROTOBUF, body: await deflate(joined), sizes: group.map(({ length }) => length) });
    discard(joined);
  }
  return blocks;
}

/** Gives the extent of each part, in the order in which they were packed. */
export async function writeBlocks(engine: Engine, tx: Db, blocks: PackedBlock[]): Promise<Extent[]> {
  const rows = blocks.map(({ format, body, sizes }) => ({ parts: sizes.length, format, body }));
  const keys = await insertKeyed(engine, tx, "span_blocks", rows);
  return blocks.flatMap(({ sizes }, index) => {
    let end = 0;
    return sizes.map((size) => {
      end += size;
      return { block_key: keys[index] as number, start: end - size, size };
    });
  });
}

/** Drops a block that has no other part. In any other the extents become zeros, so that the rest stays in place. */
export async function blankExtents(engine: Engine, tx: Db, extents: Extent[]): Promise<void> {
  const byBlock = Map.groupBy(extents, ({ block_key }) => block_key);
  const blocks = await inBatches([...byBlock.keys()], (keys) =>
    tx.selectFrom("span_blocks").select(["key", "parts"]).where("key", "in", keys),
  );
  const emptied: number[] = [];
  for (const { key, parts } of blocks) {
    const blanked = byBlock.get(key) ?? [];
    if (blanked.length === parts) {
      emptied.push(key);
      continue;
    }
    const block = await tx.selectFrom("span_blocks").selectAll().where("key", "=", key).executeTakeFirstOrThrow();
    await engine.warehouse?.fill("span_blocks", [block]);
    if (block.body.length === 0) throw new Error("stored spans are missing from ClickHouse");
    const bytes = inflate(block);
    for (const { start, size } of blanked) bytes.fill(0, start, start + size);
    const changes = { parts: parts - blanked.length, body: await deflate(bytes) };
    await tx.updateTable("span_blocks").set(changes).where("key", "=", key).execute();
  }
  await deleteIn(tx, "span_blocks", "key", emptied);
}
