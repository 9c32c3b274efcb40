// Phoenix's spans: rows of its client's dataframe, and the answers of its REST API. Python's console exporter prints
// nearly the same.
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { millisToHrTime } from "@opentelemetry/core";
import { asArray, asObject, asText, isObject, type JsonObject } from "../../../../lib/json.ts";
import { OTEL } from "../../../../model/attributes.ts";
import { spansItem } from "../build-spans.ts";
import { attributesOf, type RecordFormat } from "../record-format.ts";
import { checkedNumber, idOf, requiredTime, spanIdOf, structureOf, timeOf, traceIdOf } from "../records/values.ts";
import type { Item } from "../source.ts";
import { itemsOfGroup } from "./resource-groups.ts";

const SERVICE = "phoenix";
const COLUMN = "attributes.";
const KIND = "openinference.span.kind";
/** Phoenix parses these, which were sent as JSON text. */
const SENT_AS_JSON = /(^|\.)(metadata|json_schema|invocation_parameters|parameters|variables|arguments)$/;
/** What a user wrote stays text in a cell, whatever it looks like. */
const TEXT = /^(input|output)\.value$|(^|\.)(id|name|description|template)$/;
const COUNT = /(token_count\..*(?<!details)|_tokens|exit[._]code|http.*status_code)$/;

/** Undoes the nesting that Phoenix gives to dotted names. */
function flatten(key: string, value: unknown, into: JsonObject): void {
  const isNested = isObject(value) || (Array.isArray(value) && value.some(isObject));
  if (!isNested || SENT_AS_JSON.test(key) || TEXT.test(key)) into[key] = value;
  else for (const [name, inner] of Object.entries(value)) flatten(`${key}.${name}`, inner, into);
}

function attributesIn(row: JsonObject): JsonObject {
  const flat: JsonObject = {};
  for (const [key, value] of Object.entries(asObject(structureOf(row.attributes)) ?? {})) flatten(key, value, flat);
  for (const [column, cell] of Object.entries(row)) {
    const key = column.slice(COLUMN.length);
    if (!column.startsWith(COLUMN)) continue;
    if (COUNT.test(key)) flat[key] = checkedNumber(cell, column);
    else flatten(key, TEXT.test(key) ? cell : structureOf(cell), flat);
  }
  const kind = asText(row.span_kind);
  return kind && kind !== "UNKNOWN" ? { [KIND]: kind, ...flat } : flat;
}

const contextOf = (row: JsonObject, name: string): unknown =>
  row[`context.${name}`] ?? asObject(structureOf(row.context))?.[name];
const isOtlp = (row: JsonObject): boolean => "span_id" in row && "start_time_unix_nano" in row;

function add(record: JsonObject): Item[] {
  // A dataframe's empty cells.
  const row = Object.fromEntries(Object.entries(record).filter(([, cell]) => !Number.isNaN(cell)));
  if (isOtlp(row)) {
    const resource = { attributes: [{ key: OTEL.serviceName, value: { stringValue: SERVICE } }] };
    return itemsOfGroup({ resource, scopeSpans: [{ spans: [row] }] });
  }
  const start = requiredTime(row.start_time, "start_time");
  const status = asObject(row.status);
  const code = String(row.status_code ?? status?.status_code).toUpperCase();
  const resource = asObject(asObject(row.resource)?.attributes);
  const draft = {
    traceId: traceIdOf(contextOf(row, "trace_id")),
    spanId: spanIdOf(contextOf(row, "span_id")),
    parentSpanId: idOf(row.parent_id) && spanIdOf(row.parent_id),
    name: idOf(row.name) ?? "",
    kind: SpanKind[String(row.kind).replace("SpanKind.", "") as keyof typeof SpanKind],
    start,
    end: row.end_time ? requiredTime(row.end_time, "end_time") : start,
    status: {
      code: code === "OK" || code === "ERROR" ? SpanStatusCode[code] : SpanStatusCode.UNSET,
      message: asText(row.status_message ?? status?.description),
    },
    scope: { name: "" },
    attributes: attributesOf(attributesIn(row)),
    events: asArray(structureOf(row.events))
      .filter(isObject)
      .map((event) => ({
        name: asText(event.name) ?? "",
        time: millisToHrTime(timeOf(event.timestamp) ?? start),
        attributes: attributesOf(attributesIn(event)),
      })),
  };
  return [spansItem(attributesOf({ [OTEL.serviceName]: SERVICE, ...resource }), [draft])];
}

export const phoenix: RecordFormat = {
  format: "phoenix",
  noun: "a span of Phoenix's",
  fits: (row) => isOtlp(row) || (idOf(contextOf(row, "trace_id")) !== undefined && "start_time" in row),
  open: () => ({ add }),
};
