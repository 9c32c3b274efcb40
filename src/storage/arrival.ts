import { crc32 } from "node:zlib";
import type { Delivery } from "../analysis/derive.ts";
import { evaluationResults } from "../analysis/evaluations.ts";
import { encodeProtobuf } from "../otlp/protobuf.ts";
import { millisecondsOf, type Span } from "../otlp/span.ts";
import { type Piece, withoutPieces } from "./pieces.ts";
import type { Arrival } from "./span-store.ts";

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

/** An evaluation can be about an erased turn, however late it comes. */
const erasableFrom = (span: Span): number => (evaluationResults(span).length > 0 ? 0 : millisecondsOf(span.endNs));

/** The delivery holds at least one span. */
export function arrivalOf({ owner, spans }: Delivery): Arrival {
  const first = spans[0] as Span;
  const { spans: stored, pieces } = withoutPieces(spans);
  const body = encodeProtobuf(stored);
  return {
    traceId: first.traceId,
    owner,
    body,
    pieces,
    digest: digestOf(first, owner, body, pieces),
    spanCount: spans.length,
    hasRoot: spans.some(({ parentSpanId }) => parentSpanId === null),
    erasableFrom: spans.reduce((time, span) => Math.min(time, erasableFrom(span)), Number.POSITIVE_INFINITY),
  };
}
