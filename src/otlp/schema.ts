import { join } from "node:path";
import protobuf from "protobufjs";

const root = protobuf.loadSync(
  ["span.proto", "log.proto", "export.proto"].map((file) => join(import.meta.dirname, "../../proto", file)),
);
root.resolveAll();

export const messageType = (name: string): protobuf.Type => root.lookupType(`spanwheel.otlp.${name}`);

export const RequestType = messageType("Request");
export const ResourceType = messageType("Resource");
export const ScopeType = messageType("Scope");
export const SpanType = messageType("Span");
export const SpanFrameType = messageType("SpanFrame");
export const SpanHeadType = messageType("SpanHead");

/** A new writer would grow its buffer several times for each message. One that has grown large is not kept. */
const MAX_KEPT_WRITER_BYTES = 1024 * 1024;
let spareWriter: protobuf.Writer | undefined;

export function encode(type: protobuf.Type, message: object): Buffer {
  const writer = spareWriter ?? protobuf.Writer.create();
  spareWriter = undefined;
  const bytes = type.encode(message, writer).finish() as Buffer;
  if (bytes.length <= MAX_KEPT_WRITER_BYTES) spareWriter = writer.reset();
  return bytes;
}

/** The decoded shapes. An absent field reads as its default, and absent bytes as an empty array. */
export interface WireValue {
  stringValue: string;
  boolValue: boolean;
  intValue: protobuf.Long;
  doubleValue: number;
  arrayValue: { values: WireValue[] };
  kvlistValue: { values: WireAttribute[] };
  bytesValue: Buffer;
}

export interface WireAttribute {
  key: string;
  value: WireValue | null;
}

export interface WireSpan {
  traceId: Buffer;
  spanId: Buffer;
  parentSpanId: Buffer;
  name: string;
  kind: number;
  startTimeUnixNano: protobuf.Long;
  endTimeUnixNano: protobuf.Long;
  attributes: WireAttribute[];
  droppedAttributesCount: number;
  events: { timeUnixNano: protobuf.Long; name: string; attributes: WireAttribute[] }[];
  droppedEventsCount: number;
  status: { code: number; message: string } | null;
}

export interface WireScopeGroup {
  scope: Uint8Array;
  spans: Uint8Array[];
  schemaUrl: string;
}

export interface WireResourceGroup {
  resource: Uint8Array;
  scopeSpans: WireScopeGroup[];
  schemaUrl: string;
}

export interface WireRequest {
  resourceSpans: WireResourceGroup[];
}
