// Jaeger's query API, which Grafana reads. Parameters and answers are as Jaeger's own.
import { z } from "zod";
import { parseEmbedded } from "../lib/json.ts";
import { DAY } from "../lib/time.ts";
import { contract, type RoutesOf } from "./contract.ts";
import { query } from "./parameters.ts";

const MICROSECONDS = { ns: 0.001, us: 1, µs: 1, μs: 1, ms: 1000, s: 1e6, m: 60e6, h: 3600e6 };
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμm]s|s|m|h)/g;

/** Go's spelling of a duration, read as microseconds. */
const Duration = z
  .string()
  .trim()
  .toLowerCase()
  .max(100)
  .regex(new RegExp(`^(0|(${TERM.source})+)$`), "must be a duration with its unit, such as 500ms, 1.5s or 1m30s")
  .transform((text) =>
    Math.round(
      [...text.matchAll(TERM)].reduce(
        (sum, [, amount, unit]) => sum + Number(amount) * MICROSECONDS[unit as keyof typeof MICROSECONDS],
        0,
      ),
    ),
  );

const TagValue = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const Tags = z
  .string()
  .transform(parseEmbedded)
  .pipe(z.record(z.string(), TagValue, 'must be a JSON object, such as {"spanwheel.outcome":"failed"}'));

/** Jaeger drops an id's leading zeros. */
const ShortTraceId = z
  .string()
  .trim()
  .regex(/^[0-9a-f]{1,32}$/i, "must be up to 32 hex digits")
  .transform((id) => id.toLowerCase().padStart(32, "0"));

const Whole = z.coerce.number().int().min(0);

const TraceQuery = query({
  service: z.string(),
  operation: z.string().optional(),
  tags: Tags.default({}).describe("A JSON object. `spanwheel.outcome` is the derived outcome"),
  start: Whole.default(0).describe("Microseconds since 1970"),
  end: Whole.default(Number.MAX_SAFE_INTEGER),
  minDuration: Duration.default(0),
  maxDuration: Duration.default(0).describe("0 sets no maximum"),
  limit: Whole.optional().describe("100 if left out or 0"),
});
export type TraceQuery = z.infer<typeof TraceQuery>;

const Tag = z
  .object({
    key: z.string(),
    type: z.enum(["string", "bool", "int64", "float64"]),
    value: z.union([z.string(), z.number(), z.boolean()]),
  })
  .meta({ id: "JaegerTag" });
export type Tag = z.infer<typeof Tag>;

const microseconds = z.number().describe("Whole microseconds");
const ids = { traceID: z.string(), spanID: z.string() };

const JaegerSpan = z.object({
  ...ids,
  operationName: z.string(),
  processID: z.string(),
  startTime: microseconds,
  duration: microseconds,
  tags: z.array(Tag),
  logs: z.array(z.object({ timestamp: microseconds, fields: z.array(Tag) })),
  references: z.array(z.object({ refType: z.enum(["CHILD_OF", "FOLLOWS_FROM"]), ...ids })),
});
export type JaegerSpan = z.infer<typeof JaegerSpan>;

const JaegerTrace = z
  .object({
    traceID: z.string(),
    spans: z.array(JaegerSpan),
    processes: z.record(z.string(), z.object({ serviceName: z.string(), tags: z.array(Tag) })),
  })
  .meta({ id: "JaegerTrace" });
export type JaegerTrace = z.infer<typeof JaegerTrace>;

const Dependency = z.object({ parent: z.string(), child: z.string(), callCount: z.int() });
export type Dependency = z.infer<typeof Dependency>;

const Envelope = z.object({
  total: z.int(),
  limit: z.literal(0),
  offset: z.literal(0),
  errors: z
    .array(z.object({ code: z.int().optional(), msg: z.string() }))
    .nullable()
    .describe("Why the request was refused, or why the answer is partial"),
});
export type Envelope = z.infer<typeof Envelope>;

const error = Envelope.extend({ data: z.null() }).meta({ id: "JaegerError" });

const answering = <Item extends z.ZodType>(
  item: Item,
): { access: "read"; response: z.ZodType<Envelope & { data: z.output<Item>[] }>; error: z.ZodType } => ({
  access: "read",
  response: Envelope.extend({ data: z.array(item) }),
  error,
});

export const jaegerApi = contract("jaeger", {
  "GET /api/services": { summary: "Service names", ...answering(z.string()) },
  "GET /api/services/:service/operations": {
    summary: "A service's span names",
    params: z.object({ service: z.string() }),
    ...answering(z.string()),
  },
  "GET /api/traces": {
    summary: "Traces with a span that meets every condition, newest first",
    query: TraceQuery,
    ...answering(JaegerTrace),
  },
  "GET /api/traces/:trace_id": {
    summary: "One trace",
    params: z.object({ trace_id: ShortTraceId }),
    ...answering(JaegerTrace),
  },
  "GET /api/dependencies": {
    summary: "Calls between services",
    query: query({
      endTs: Whole.optional().describe("Milliseconds since 1970; now if left out"),
      lookback: Whole.default(DAY).describe("Milliseconds"),
    }),
    ...answering(Dependency),
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof jaegerApi> {}
}
