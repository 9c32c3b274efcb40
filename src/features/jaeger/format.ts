// Spans in the JSON of Jaeger's query API, with the tags that Jaeger itself makes of OpenTelemetry's fields.

import { serviceOf } from "../../analysis/outline.ts";
import type { JaegerSpan, JaegerTrace, Tag } from "../../api/jaeger.ts";
import { OTEL, SPANWHEEL } from "../../model/attributes.ts";
import type { Verdict } from "../../model/outcome.ts";
import { SpanType } from "../../otlp/schema.ts";
import type { Attributes, AttributeValue, Span } from "../../otlp/span.ts";

type Reference = JaegerSpan["references"][number];

const KINDS = [undefined, "internal", "server", "client", "producer", "consumer"];

const microseconds = (nanoseconds: bigint): number => Number(nanoseconds / 1000n);

function tagOf([key, value]: [string, AttributeValue]): Tag {
  if (typeof value === "boolean") return { key, type: "bool", value };
  if (typeof value === "number" && Number.isFinite(value)) {
    return { key, type: Number.isSafeInteger(value) ? "int64" : "float64", value };
  }
  return { key, type: "string", value: value && typeof value === "object" ? JSON.stringify(value) : `${value ?? ""}` };
}

const tagsOf = (attributes: Attributes): Tag[] => [...attributes].map(tagOf);

function spanTags(span: Span, verdict: Verdict | undefined): Tag[] {
  const tags = new Map(span.attributes);
  const added = {
    "otel.scope.name": span.scope.name,
    "otel.scope.version": span.scope.version,
    "span.kind": KINDS[span.kind],
    "otel.status_code": span.status !== "unset" && span.status.toUpperCase(),
    "otel.status_description": span.statusMessage,
    error: span.status === "error",
    [SPANWHEEL.outcome]: verdict?.outcome,
    [SPANWHEEL.evidence]: verdict?.evidence,
  };
  for (const [key, value] of Object.entries(added)) if (value) tags.set(key, value);
  return tagsOf(tags);
}

function referencesOf({ traceId, parentSpanId, bytes }: Span): Reference[] {
  // Nothing else reads links, so decoded spans do not carry them.
  const links: { traceId: Buffer; spanId: Buffer }[] = SpanType.decode(bytes).links;
  const followed = links.map(
    (link): Reference => ({
      refType: "FOLLOWS_FROM",
      traceID: link.traceId.toString("hex"),
      spanID: link.spanId.toString("hex"),
    }),
  );
  return parentSpanId ? [{ refType: "CHILD_OF", traceID: traceId, spanID: parentSpanId }, ...followed] : followed;
}

export function jaegerTrace(traceID: string, spans: Span[], verdicts: Map<Span, Verdict>): JaegerTrace {
  const processIds = new Map<string, string>();
  const processes: JaegerTrace["processes"] = {};
  const processOf = (span: Span): string => {
    const identity = Buffer.from(span.resource.bytes).toString("latin1");
    const id = processIds.get(identity) ?? `p${processIds.size + 1}`;
    processIds.set(identity, id);
    processes[id] ??= {
      serviceName: serviceOf(span),
      tags: tagsOf(span.resource.attributes).filter(({ key }) => key !== OTEL.serviceName),
    };
    return id;
  };
  const converted = spans.map((span) => ({
    traceID,
    spanID: span.spanId,
    operationName: span.name,
    processID: processOf(span),
    startTime: microseconds(span.startNs),
    duration: Math.max(0, microseconds(span.endNs - span.startNs)),
    tags: spanTags(span, verdicts.get(span)),
    logs: span.events.map(({ name, timeNs, attributes }) => ({
      timestamp: microseconds(timeNs),
      fields: tagsOf(new Map([["event", name], ...attributes])),
    })),
    references: referencesOf(span),
  }));
  return { traceID, spans: converted, processes };
}
