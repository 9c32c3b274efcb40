// A trace in OTLP's JSON encoding, which leaves out every field that has its default value.
import { z } from "zod";

const Int64 = z.string().describe("A 64-bit number in decimal");

export const AnyValue = z
  .object({
    stringValue: z.string().optional(),
    boolValue: z.boolean().optional(),
    intValue: Int64.optional(),
    doubleValue: z.union([z.number(), z.enum(["NaN", "Infinity", "-Infinity"])]).optional(),
    bytesValue: z.string().optional().describe("Base64"),
    get arrayValue() {
      return z.object({ values: z.array(AnyValue).optional() }).optional();
    },
    get kvlistValue() {
      return z.object({ values: z.array(KeyValue).optional() }).optional();
    },
  })
  .meta({ id: "OtlpValue" });
export type AnyValue = z.infer<typeof AnyValue>;

export const KeyValue = z
  .object({
    key: z.string().optional(),
    get value() {
      return AnyValue.optional();
    },
  })
  .meta({ id: "OtlpAttribute" });
export type KeyValue = z.infer<typeof KeyValue>;

const Attributed = z.object({ attributes: z.array(KeyValue), droppedAttributesCount: z.int() });
const context = { traceId: z.string(), spanId: z.string(), traceState: z.string(), flags: z.int() };

export const OtlpSpan = Attributed.extend({
  ...context,
  parentSpanId: z.string(),
  name: z.string(),
  kind: z.int(),
  startTimeUnixNano: Int64,
  endTimeUnixNano: Int64,
  events: z.array(Attributed.extend({ name: z.string(), timeUnixNano: Int64 }).partial()),
  droppedEventsCount: z.int(),
  links: z.array(Attributed.extend(context).partial()),
  droppedLinksCount: z.int(),
  status: z.object({ code: z.int(), message: z.string() }).partial(),
})
  .partial()
  .extend({ traceId: z.string(), spanId: z.string() })
  .meta({ id: "OtlpSpan" });
export type OtlpSpan = z.infer<typeof OtlpSpan>;

const schemaUrl = z.string().optional();
const Scope = Attributed.extend({ name: z.string(), version: z.string() }).partial();
const scopeSpans = z.array(z.object({ scope: Scope, schemaUrl, spans: z.array(OtlpSpan) }));

export const OtlpTrace = z
  .object({ resourceSpans: z.array(z.object({ resource: Attributed.partial(), schemaUrl, scopeSpans })) })
  .meta({ id: "OtlpTrace" });
export type OtlpTrace = z.infer<typeof OtlpTrace>;
