// A log record that is kept becomes a span, and so shares the durability, limits, policies and erasure of spans.
import { hash } from "node:crypto";
import type protobuf from "protobufjs";
import { Refusal } from "../lib/errors.ts";
import { asText } from "../lib/json.ts";
import { SPANWHEEL } from "../model/attributes.ts";
import { attributesFrom, unsignedOf, valueFrom } from "./attributes.ts";
import {
  decodeByTrace,
  encodeProtobuf,
  type PackedSpan,
  type RequestByTrace,
  readEnvelope,
  reasonOf,
} from "./protobuf.ts";
import { RequestReader } from "./reader.ts";
import { encode, SpanType, type WireAttribute, type WireValue } from "./schema.ts";
import { LOGS } from "./signals.ts";
import type { Attributes, AttributeValue, Scope } from "./span.ts";

export interface LogRecord {
  /** Of its event, or empty. */
  name: string;
  body: AttributeValue;
  attributes: Attributes;
  scope: Scope;
  /** The span that it was written in. */
  context?: { traceId: string; spanId: string };
}

/** Where a record's span goes. Without a `traceId` it is a trace of its own. */
export interface Place {
  name: string;
  traceId?: string;
  parentSpanId: string | null;
  /** Of what the record reports, which ended when it was written. */
  durationMs?: number;
}

/** Undefined for a record that is not kept. */
export type PlaceOf = (record: LogRecord) => Place | undefined;

interface WireRecord {
  timeUnixNano: protobuf.Long;
  observedTimeUnixNano: protobuf.Long;
  body: WireValue | null;
  attributes: WireAttribute[];
  droppedAttributesCount: number;
  traceId: Buffer;
  spanId: Buffer;
  eventName: string;
}

export const NOT_AGENT_WORK = "they tell nothing of an agent's work";

const MARK = { key: SPANWHEEL.logRecord, value: { boolValue: true } };
const isId = (id: Buffer, length: number): boolean => id.length === length && id.some((byte) => byte !== 0);

function recordOf(wire: WireRecord, scope: Scope): LogRecord {
  const attributes = attributesFrom(wire.attributes);
  const hasContext = isId(wire.traceId, 16) && isId(wire.spanId, 8);
  return {
    name: asText(attributes.get("event.name")) ?? wire.eventName,
    body: valueFrom(wire.body),
    attributes,
    scope,
    context: hasContext ? { traceId: wire.traceId.toString("hex"), spanId: wire.spanId.toString("hex") } : undefined,
  };
}

/** The fields of a structured body stand beside the attributes, where masks and dialects look. */
const fieldsOf = ({ body }: WireRecord): object[] =>
  body?.kvlistValue?.values ?? (body ? [{ key: SPANWHEEL.logBody, value: body }] : []);

/** Its id follows from what it says, so a record that is sent again counts once. */
function spanOf(wire: WireRecord, place: Place, endNs: bigint): Buffer {
  const digest = hash("sha256", encode(LOGS.type, wire), "buffer");
  const startNs = endNs - BigInt(Math.round((place.durationMs ?? 0) * 1e6));
  return encode(SpanType, {
    traceId: place.traceId ? Buffer.from(place.traceId, "hex") : digest.subarray(8, 24),
    spanId: digest.subarray(0, 8),
    parentSpanId: Buffer.from(place.parentSpanId ?? "", "hex"),
    name: place.name,
    startTimeUnixNano: String(startNs > 0n ? startNs : endNs),
    endTimeUnixNano: String(endNs),
    attributes: [...fieldsOf(wire), ...wire.attributes, MARK],
    droppedAttributesCount: wire.droppedAttributesCount,
  });
}

/** `body` is in protobuf. */
export function decodeLogs(body: Uint8Array, placeOf: PlaceOf, rejected: string[] = []): RequestByTrace {
  const reader = new RequestReader();
  const spans: PackedSpan[] = [];
  const earlierAt = new Map<bigint, number>();
  for (const packed of readEnvelope(reader, body, LOGS)) {
    try {
      const wire = reader.read<WireRecord>(LOGS.type, packed.bytes);
      const place = placeOf(recordOf(wire, packed.scope));
      const time = unsignedOf(wire.timeUnixNano) || unsignedOf(wire.observedTimeUnixNano);
      if (!place || time === 0n) {
        rejected.push(place ? "they have no time" : NOT_AGENT_WORK);
        continue;
      }
      // A clock of milliseconds gives a whole history one time, and a nanosecond each keeps it in order.
      const earlier = earlierAt.get(time) ?? 0;
      earlierAt.set(time, earlier + 1);
      spans.push({ ...packed, bytes: spanOf(wire, place, time + BigInt(earlier)) });
    } catch (error) {
      if (error instanceof Refusal) throw error;
      rejected.push(reasonOf(error));
    }
  }
  return decodeByTrace(encodeProtobuf(spans), rejected);
}
