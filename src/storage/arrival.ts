import { crc32 } from "node:zlib";
import type { Delivery } from "../analysis/derive.ts";
import { encodeProtobuf } from "../otlp/protobuf.ts";
import type { Span } from "../otlp/span.ts";
import type { Arrival, Derived } from "./span-store.ts";

/**
 * The first span's id, the size and a checksum. A hash of every byte would cost a twentieth of ingest, to tell apart
 * what already begins with the same span of the same trace.
 */
function digestOf({ spanId }: Span, owner: string | null, body: Buffer): Uint8Array {
  const digest = Buffer.alloc(16);
  digest.write(spanId, "hex");
  digest.writeUInt32BE(body.length, 8);
  digest.writeUInt32BE(crc32(body, owner === null ? 0 : crc32(owner)), 12);
  return digest;
}

/** The delivery holds at least one span. */
export function arrivalOf({ owner, spans }: Delivery, derived: Derived & { generation: number }): Arrival {
  const first = spans[0] as Span;
  const body = encodeProtobuf(spans);
  const digest = digestOf(first, owner, body);
  return { traceId: first.traceId, owner, body, digest, spanCount: spans.length, ...derived };
}
