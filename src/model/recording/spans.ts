import { type Attributes, type HrTime, type SpanContext, TraceFlags } from "@opentelemetry/api";
import { hrTimeDuration, type InstrumentationScope, millisToHrTime, TraceState } from "@opentelemetry/core";
import { resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import type { SpanDescription } from "./describe.ts";
import type { Placement } from "./steps.ts";

/** What only a span from a tracer has, such as a framework's under the SDK's provider. */
interface Traced {
  scope: InstrumentationScope;
  traceState?: string;
  events: { name: string; time: HrTime; attributes?: Attributes }[];
  links: { traceId: string; spanId: string; attributes?: Attributes }[];
  dropped: [attributes: number, events: number, links: number];
}

/** A span as the spool holds it. */
export type SpanRecord = SpanDescription & Placement & Partial<Traced>;

export interface Batch {
  resource: Record<string, string>;
  spans: SpanRecord[];
}

const OWN_SCOPE: InstrumentationScope = { name: "spanwheel" };

const toMillis = ([seconds, nanos]: HrTime): number => seconds * 1000 + nanos / 1e6;
const contextOf = (traceId: string, spanId: string, traceState?: string): SpanContext => ({
  traceId,
  spanId,
  traceFlags: TraceFlags.SAMPLED,
  traceState: traceState ? new TraceState(traceState) : undefined,
});

export function toRecord(span: ReadableSpan, turnId: string): SpanRecord {
  const { traceId, spanId, traceState } = span.spanContext();
  return {
    traceId,
    spanId,
    parentSpanId: span.parentSpanContext?.spanId,
    turnId,
    start: toMillis(span.startTime),
    end: toMillis(span.endTime),
    name: span.name,
    kind: span.kind,
    attributes: span.attributes,
    status: span.status,
    scope: span.instrumentationScope,
    traceState: traceState?.serialize(),
    events: span.events,
    links: span.links.map(({ context, attributes }) => ({
      traceId: context.traceId,
      spanId: context.spanId,
      attributes,
    })),
    dropped: [span.droppedAttributesCount, span.droppedEventsCount, span.droppedLinksCount],
  };
}

/** Records in the form that OpenTelemetry's serialiser takes. */
export function toReadableSpans(batch: Batch): ReadableSpan[] {
  const resource = resourceFromAttributes(batch.resource);
  // The serialiser groups spans by the identity of their scope.
  const scopes = new Map<string, InstrumentationScope>();
  return batch.spans.map((span) => {
    const { traceId, parentSpanId, scope = OWN_SCOPE, events = [], links = [], dropped = [0, 0, 0] } = span;
    const [startTime, endTime] = [millisToHrTime(span.start), millisToHrTime(Math.max(span.start, span.end))];
    const scopeKey = JSON.stringify(scope);
    const instrumentationScope = scopes.get(scopeKey) ?? scope;
    scopes.set(scopeKey, instrumentationScope);
    return {
      name: span.name,
      kind: span.kind,
      attributes: span.attributes,
      status: span.status,
      spanContext: () => contextOf(traceId, span.spanId, span.traceState),
      parentSpanContext: parentSpanId ? contextOf(traceId, parentSpanId) : undefined,
      startTime,
      endTime,
      duration: hrTimeDuration(startTime, endTime),
      ended: true,
      resource,
      instrumentationScope,
      events,
      links: links.map((link) => ({ context: contextOf(link.traceId, link.spanId), attributes: link.attributes })),
      droppedAttributesCount: dropped[0],
      droppedEventsCount: dropped[1],
      droppedLinksCount: dropped[2],
    };
  });
}
