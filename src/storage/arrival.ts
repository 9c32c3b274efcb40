import { crc32 } from "node:zlib";
import type { Delivery } from "../analysis/derive.ts";
import { encodeProtobuf } from "../otlp/protobuf.ts";
import type { Span } from "../otlp/span.ts";
import { type Piece, withoutPieces } from "./pieces.ts";
import type { Arrival, Derived } from "./span-store.ts";

/**
 * The first span's id, the size and a checksum. A hash of every byte would cost a twentieth of ingest, to tell apart
 * what already begins with the same span of the same trace.
 */
function digestOf({ spanId }: Span, owner: string | null, body: Buffer, pieces: Piece[]): Uint8Array {
  const digest = Buffer.alloc(16);
  digest.write(spanId, "hex");
  digest.writeUInt32BE(body.length, 8);
  const ofBody = crc32(body, owner === null ? 0 : crc32(owner));
  digest.writeUInt32BE(
    pieces.reduce((sum, { hash }) => crc32(hash, sum), ofBody),
    12,
  );
  return digest;
}

export const bytesIn = (pieces: { bytes: Uint8Array }[]): number =>
  pieces.reduce((sum, { bytes }) => sum + bytes.length, 0);

/** The delivery holds at least one span. */
export function arrivalOf({ owner, spans }: Delivery, derived: Derived & { generation: number }): Arrival {
  const first = spans[0] as Span;
  const { spans: stored, pieces } = withoutPieces(spans);
  const body = encodeProtobuf(stored);
  const digest = digestOf(first, owner, body, pieces);
  return { traceId: first.traceId, owner, body, pieces, digest, spanCount: spans.length, ...derived };
}
