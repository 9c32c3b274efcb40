import { type Delivery, deriveTurns, visibleSpans } from "../../analysis/derive.ts";
import { indexedName, verdictsOf } from "../../analysis/outline.ts";
import type { JaegerSpan, JaegerTrace, TraceQuery } from "../../api/jaeger.ts";
import type { Rule } from "../../api/rules.ts";
import { Refusal } from "../../lib/errors.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { MAX_TRACE_BYTES, type TrajectoryStores } from "../../storage/span-store.ts";
import type { OutlineFilter } from "../../storage/traces/outlines.ts";
import { jaegerTrace } from "./format.ts";

const DEFAULT_LIMIT = 100;
export const SEARCH_LIMITS = { scanned: 200_000, found: 2000, bytes: 32 * 2 ** 20 };
const PARTIAL =
  "the search reached its limit before the start of the time range; narrow the range, " +
  `or add an operation, a minimum duration or the tag ${SPANWHEEL.outcome}`;

const deliveriesOf = async ({ traces }: TrajectoryStores, traceId: string): Promise<Delivery[]> =>
  (await traces.read([traceId])).get(traceId) ?? [];

/** Jaeger's format is built whole, with every repeat of a history. Counting stops at the limit. */
function bytesIn(deliveries: Delivery[]): number {
  let bytes = 0;
  for (const { spans } of deliveries)
    for (const span of spans) if (bytes <= MAX_TRACE_BYTES) bytes += span.bytes.length;
  return bytes;
}

function present(traceId: string, deliveries: Delivery[], rules: Rule[], agent: string | null): JaegerTrace {
  const turns = deriveTurns(deliveries, rules);
  return jaegerTrace(traceId, visibleSpans(deliveries, agent, turns), verdictsOf(turns));
}

export async function readTrace(stores: TrajectoryStores, traceId: string, agent: string | null): Promise<JaegerTrace> {
  const [deliveries, { rules }] = await Promise.all([deliveriesOf(stores, traceId), stores.rules.current()]);
  if (bytesIn(deliveries) > MAX_TRACE_BYTES && visibleSpans(deliveries, agent).length > 0)
    throw new Refusal("invalid", `the trace is too large for Jaeger's format; read it at /v1/traces/${traceId}`);
  const trace = present(traceId, deliveries, rules, agent);
  if (trace.spans.length === 0) throw new Refusal("not_found", "no span of this trace is stored");
  return trace;
}

function matches(query: TraceQuery, span: JaegerSpan, { processes }: JaegerTrace): boolean {
  const process = processes[span.processID];
  if (process?.serviceName !== query.service) return false;
  if (query.operation !== undefined && indexedName(span.operationName) !== query.operation) return false;
  if (span.startTime < query.start || span.startTime > query.end) return false;
  if (span.duration < query.minDuration || span.duration > query.maxDuration) return false;
  const tags = [...span.tags, ...process.tags, ...span.logs.flatMap(({ fields }) => fields)];
  return Object.entries(query.tags).every(([key, value]) =>
    tags.some((tag) => tag.key === key && String(tag.value) === value),
  );
}

const outlineFilter = (query: TraceQuery, agent: string | null): OutlineFilter => ({
  agent,
  service: query.service,
  operation: query.operation,
  outcome: query.tags[SPANWHEEL.outcome],
  onlyErrors: query.tags.error === "true",
  from: Math.floor(query.start / 1000),
  to: Math.floor(query.end / 1000),
  minDurationMs: query.minDuration / 1000,
});

/** The newest traces that match. Outlines narrow the search down, and the spans themselves decide. */
export async function searchTraces(
  stores: TrajectoryStores,
  asked: TraceQuery,
  agent: string | null,
): Promise<{ traces: JaegerTrace[]; warning?: string }> {
  const query = {
    ...asked,
    service: indexedName(asked.service),
    operation: asked.operation && indexedName(asked.operation),
    maxDuration: asked.maxDuration || Infinity,
    limit: asked.limit || DEFAULT_LIMIT,
  };
  const { traceIds, isPartial } = await stores.outlines.candidates(outlineFilter(query, agent), SEARCH_LIMITS);
  const { rules } = await stores.rules.current();
  const traces: JaegerTrace[] = [];
  let [opened, bytes] = [0, 0];
  // One at a time, so that ingest is served in between and memory holds little but the answer.
  for (const traceId of traceIds) {
    if (bytes >= SEARCH_LIMITS.bytes) break;
    const deliveries = await deliveriesOf(stores, traceId);
    const size = bytesIn(deliveries);
    if (size > MAX_TRACE_BYTES) continue;
    opened++;
    bytes += size;
    const trace = present(traceId, deliveries, rules, agent);
    if (trace.spans.some((span) => matches(query, span, trace))) traces.push(trace);
    if (traces.length === query.limit) return { traces };
  }
  if (!isPartial && opened === traceIds.length) return { traces };
  // An empty list would read as "there are none".
  if (traces.length === 0) throw new Refusal("invalid", PARTIAL);
  return { traces, warning: PARTIAL };
}
