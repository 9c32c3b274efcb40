// Spans and requests in protobuf.
import { OTEL } from "../src/model/attributes.ts";
import { encode, RequestType, ResourceType, ScopeType, SpanType } from "../src/otlp/schema.ts";

const [OK, ERROR] = [1, 2];
const INTERNAL = 1;

export type Values = Record<string, string | number>;

export interface SpanFields {
  traceId: Buffer;
  spanId: Buffer;
  parentSpanId?: Buffer;
  name: string;
  startMs: number;
  durationMs: number;
  values: Values;
  error?: string;
}

const attributesOf = (values: Values): object[] =>
  Object.keys(values).map((key) => {
    const value = values[key];
    return { key, value: typeof value === "string" ? { stringValue: value } : { intValue: value } };
  });

/** In two halves, which protobufjs takes as they are. It would parse a string digit by digit. */
function nanoseconds(ms: number): { low: number; high: number } {
  const whole = Math.round(ms);
  const below = (whole % 2 ** 32) * 1e6;
  return { low: below % 2 ** 32, high: Math.floor(whole / 2 ** 32) * 1e6 + Math.floor(below / 2 ** 32) };
}

export const spanOf = (span: SpanFields): Buffer =>
  encode(SpanType, {
    traceId: span.traceId,
    spanId: span.spanId,
    parentSpanId: span.parentSpanId,
    name: span.name,
    kind: INTERNAL,
    startTimeUnixNano: nanoseconds(span.startMs),
    endTimeUnixNano: nanoseconds(span.startMs + span.durationMs),
    attributes: attributesOf(span.values),
    status: span.error ? { code: ERROR, message: span.error } : { code: OK },
  });

const resource = encode(ResourceType, { attributes: attributesOf({ [OTEL.serviceName]: "bench" }) });

export function requestOf(spans: Buffer[], library = "bench"): Buffer {
  const scope = encode(ScopeType, { name: library });
  return encode(RequestType, { resourceSpans: [{ resource, scopeSpans: [{ scope, spans }] }] });
}

export const bytesOf = (requests: Buffer[]): number => requests.reduce((sum, { length }) => sum + length, 0);
