// What Jaeger's UI downloads and its /api/traces answers. OTLP's own fields are tags there.
import { SpanKind, type SpanStatus, SpanStatusCode } from "@opentelemetry/api";
import { millisToHrTime } from "@opentelemetry/core";
import { asArray, asObject, asText, isObject, type JsonObject } from "../../../../lib/json.ts";
import { messageOf } from "../../../../lib/text.ts";
import { OTEL } from "../../../../model/attributes.ts";
import { type SpanDraft, spansItem } from "../build-spans.ts";
import { attributesOf, type RecordFormat } from "../record-format.ts";
import { idOf, numberOf, requiredTime, spanIdOf, traceIdOf } from "../records/values.ts";
import { type Item, problem } from "../source.ts";

const OWN_TAG =
  /^(error|span\.kind|otel\.(status_(code|description)|(scope|library)\.(name|version))|internal\.span\.format)$/;

const objectsIn = (list: unknown): JsonObject[] => asArray(list).filter(isObject);

function typed({ type, value }: JsonObject): unknown {
  if (/^(int|float)64$/i.test(String(type)))
    return Number.isSafeInteger(Math.trunc(Number(value))) ? Number(value) : value;
  return /^bool$/i.test(String(type)) ? String(value) === "true" : value;
}

const tagsIn = (list: unknown): JsonObject => Object.fromEntries(objectsIn(list).map((tag) => [tag.key, typed(tag)]));

/** Older versions leave out leading zeros. */
const padded = (id: unknown, digits: number): string | undefined => idOf(id)?.padStart(digits, "0");
const idsOf = ({ traceID, spanID }: JsonObject): { traceId: string; spanId: string } => ({
  traceId: traceIdOf(padded(traceID, 32)),
  spanId: spanIdOf(padded(spanID, 16)),
});

function statusOf(tags: JsonObject): SpanStatus {
  const stated = String(tags["otel.status_code"]).toUpperCase();
  if (stated === "ERROR" || String(tags.error) === "true")
    return { code: SpanStatusCode.ERROR, message: asText(tags["otel.status_description"]) };
  return { code: stated === "OK" ? SpanStatusCode.OK : SpanStatusCode.UNSET };
}

function draftOf(span: JsonObject): SpanDraft {
  const [tags, ids] = [tagsIn(span.tags), idsOf(span)];
  const start = requiredTime(span.startTime, "startTime");
  const references = objectsIn(span.references).filter(({ spanID }) => /[^0]/.test(idOf(spanID) ?? ""));
  const inTrace = references.filter((reference) => idsOf(reference).traceId === ids.traceId);
  const parent = inTrace.find(({ refType }) => refType === "CHILD_OF") ?? inTrace[0];
  const scoped = (name: string): string | undefined =>
    asText(tags[`otel.scope.${name}`] ?? tags[`otel.library.${name}`]);
  return {
    ...ids,
    parentSpanId: parent ? idsOf(parent).spanId : padded(asText(span.parentSpanID), 16),
    name: asText(span.operationName) ?? "",
    kind: SpanKind[String(tags["span.kind"]).toUpperCase() as keyof typeof SpanKind],
    start,
    end: start + (numberOf(span.duration) ?? 0) / 1000,
    status: statusOf(tags),
    scope: { name: scoped("name") ?? "", version: scoped("version") },
    attributes: attributesOf(Object.fromEntries(Object.entries(tags).filter(([key]) => !OWN_TAG.test(key)))),
    events: objectsIn(span.logs).map(({ timestamp, fields }) => {
      const { event, ...rest } = tagsIn(fields);
      const time = millisToHrTime(requiredTime(timestamp, "a log's timestamp"));
      return { name: asText(event) ?? "log", time, attributes: attributesOf(rest) };
    }),
    links: references.filter((reference) => reference !== parent).map(idsOf),
  };
}

const isSpan = (record: JsonObject): boolean => "spanID" in record && "operationName" in record;

/** A trace, or one span with its process, as Jaeger's stores and tools write them. */
function add(record: JsonObject): Item[] {
  const { spans = [record], processes } = record;
  const problems: Item[] = [];
  const processOf = ({ process, processID }: JsonObject): JsonObject | undefined =>
    asObject(asObject(processes)?.[String(processID)] ?? process);
  const items = [...Map.groupBy(objectsIn(spans), processOf)].map(([process, ofProcess]) => {
    const drafts = ofProcess.flatMap((span) => {
      try {
        return draftOf(span);
      } catch (error) {
        problems.push(problem(`a span was left out: ${messageOf(error)}`));
        return [];
      }
    });
    return spansItem(attributesOf({ ...tagsIn(process?.tags), [OTEL.serviceName]: process?.serviceName }), drafts);
  });
  return [...items, ...problems];
}

export const jaeger: RecordFormat = {
  format: "jaeger",
  noun: "a trace of Jaeger's",
  fits: (record) => isSpan(record) || objectsIn(record.spans).some(isSpan),
  open: () => ({ add }),
};
