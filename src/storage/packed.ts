// Stored spans while they are still compressed, in which form they cost little to read or to hand to another thread.
import { zstdCompressSync, zstdDecompressSync } from "node:zlib";
import type { Delivery } from "../analysis/derive.ts";
import { ownsBuffer } from "../lib/discard.ts";
import { decodeProtobuf } from "../otlp/protobuf.ts";
import type { Span } from "../otlp/span.ts";
import { bytesIn, StoredPiece, withPieces } from "./pieces.ts";

export const ZSTD_PROTOBUF = 1;
/** Reading any part of a block inflates all of it. */
export const SHARED_BLOCK_BYTES = 256 * 1024;

export interface Block {
  format: number;
  body: Uint8Array;
}

export interface PackedChunk {
  trace_id: string;
  revision: number;
  owner: string | null;
  block_key: number;
  start: number;
  size: number;
  piece_keys: Uint8Array | null;
  piece_bytes: number;
}

export interface Packed {
  /** In the order of their blocks. */
  chunks: PackedChunk[];
  blocks: Map<number, Block>;
  pieces: Map<number, Uint8Array>;
}

/** As when a trace was erased or rewritten between reading its chunks and what they refer to. */
export class MissingPieces extends Error {
  constructor() {
    super("stored spans refer to pieces that the store lacks");
  }
}

export function inflate({ format, body }: Block): Buffer {
  if (format !== ZSTD_PROTOBUF) throw new Error(`stored spans have the unknown format ${format}`);
  // Room for the likely size spares joining the parts.
  return zstdDecompressSync(body, { chunkSize: 1024 + Math.min(6 * body.length, SHARED_BLOCK_BYTES) });
}

/** A short result is copied, since it is a view of a far larger buffer. */
function inflatePiece(body: Uint8Array): Buffer {
  const bytes = zstdDecompressSync(body);
  return ownsBuffer(bytes) ? bytes : Buffer.from(bytes);
}

/** A history's pieces were mostly stored one after another, so their differences compress to nearly nothing. */
export const packKeys = (keys: number[]): Buffer =>
  zstdCompressSync(JSON.stringify(keys.map((key, at) => key - (keys[at - 1] ?? 0))));

export function unpackKeys(packed: Uint8Array): number[] {
  const keys: number[] = JSON.parse(zstdDecompressSync(packed).toString());
  for (let at = 1; at < keys.length; at++) keys[at] = (keys[at] as number) + (keys[at - 1] as number);
  return keys;
}

export function spansOfChunk(body: Uint8Array, pieces: StoredPiece[]): Span[] {
  const { spans } = decodeProtobuf(body);
  return pieces.length > 0 ? spans.map((span) => withPieces(span, pieces)) : spans;
}

/** Decodes a trace only when it is asked for, since decoded spans take several times the room. */
export function* unpack({ chunks, blocks, pieces }: Packed): Generator<[traceId: string, Delivery[]]> {
  let open: { key: number; bytes: Buffer } | undefined;
  const bodies = chunks.map((chunk) => {
    const { block_key: key, start, size } = chunk;
    if (!blocks.has(key)) throw new MissingPieces();
    if (open?.key !== key) open = { key, bytes: inflate(blocks.get(key) as Block) };
    // Spans keep views of their bytes, which would keep a shared block in memory.
    return {
      chunk,
      body:
        size === open.bytes.length && ownsBuffer(open.bytes)
          ? open.bytes
          : Buffer.from(open.bytes.subarray(start, start + size)),
    };
  });
  const stored = new Map(pieces.entries().map(([key, body]) => [key, new StoredPiece(inflatePiece(body))]));

  function deliveryOf({ chunk, body }: (typeof bodies)[number]): Delivery {
    const keys = chunk.piece_keys ? unpackKeys(chunk.piece_keys) : [];
    const held = keys.flatMap((key) => stored.get(key) ?? []);
    if (held.length < keys.length || bytesIn(held) !== chunk.piece_bytes) throw new MissingPieces();
    return { owner: chunk.owner, spans: spansOfChunk(body, held) };
  }
  for (const [traceId, held] of Map.groupBy(bodies, ({ chunk }) => chunk.trace_id))
    yield [traceId, held.map(deliveryOf)];
}
