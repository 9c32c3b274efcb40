// Langfuse's traces, observations and scores, as the spans that its SDK would have sent.
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { asArray, asObject, asText, isObject, type JsonObject } from "../../../../lib/json.ts";
import { asDisplayText } from "../../../../lib/text.ts";
import { GEN_AI, OTEL } from "../../../../model/attributes.ts";
import { EVALUATION, evaluationAttributes, rootIdOf, type SpanDraft, spansItem } from "../build-spans.ts";
import { parseJson } from "../lines.ts";
import { attributesOf, type RecordFormat } from "../record-format.ts";
import { checkedNumber, idOf, numberOf, requiredTime, spanIdOf, structureOf, traceIdOf } from "../records/values.ts";
import { type Item, problem, skipped } from "../source.ts";

const RESOURCE = { [OTEL.serviceName]: "langfuse" };
const INCOMPLETE = "an observation or a score in it lacks its id, its type or its time";
const SCOPE = { name: "langfuse-export" };
/** Where Langfuse files what else an OpenTelemetry span held, its content included. */
const OF_THE_SPAN = new Set(["attributes", "resourceAttributes", "scope"]);

/** The UI's downloads and older CSV exports encode a text as JSON, and some do so twice. */
function decoded(value: unknown): unknown {
  const inner = asText(value)?.startsWith('"') ? parseJson(value as string) : undefined;
  return inner === undefined ? value : decoded(inner);
}

/** The API and the UI write camelCase, and blob exports snake_case. */
function fieldsOf(record: JsonObject): JsonObject {
  const fields = Object.entries(record).map(([name, value]) => [
    name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
    decoded(value),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== null && value !== ""));
}

function kindOf(row: JsonObject): "observation" | "score" | "trace" | undefined {
  if (!("id" in row) || "messages" in row) return undefined;
  if ("traceId" in row && "startTime" in row && "type" in row) return "observation";
  if (!("timestamp" in row)) return undefined;
  if ("dataType" in row || ("traceId" in row && "value" in row)) return "score";
  return ["projectId", "bookmarked", "htmlPath", "observations"].some((name) => name in row) ? "trace" : undefined;
}

/** The UI downloads one trace as `{ trace, observations }`, or as the lists alone. What a trace lists need not name it. */
function partsOf(record: JsonObject): JsonObject[] {
  const trace = asObject(record.trace);
  const traceId = (trace ?? record).id;
  const listed = [record, trace].flatMap((holder) => [...asArray(holder?.observations), ...asArray(holder?.scores)]);
  const rows = listed.filter(isObject).map((row) => ({ traceId, ...fieldsOf(row) }));
  return trace ? [fieldsOf(trace), ...rows] : rows;
}

const textOf = (value: unknown): string | undefined => (value === undefined ? undefined : asDisplayText(value));

function commonAttributes(row: JsonObject, holder: "observation" | "trace"): JsonObject {
  const metadata = Object.entries(asObject(structureOf(row.metadata)) ?? {}).filter(([key]) => !OF_THE_SPAN.has(key));
  return {
    ...Object.fromEntries(metadata.map(([key, value]) => [`langfuse.${holder}.metadata.${key}`, value])),
    [`langfuse.${holder}.input`]: textOf(row.input),
    [`langfuse.${holder}.output`]: textOf(row.output),
    [OTEL.userId]: idOf(row.userId),
    [OTEL.sessionId]: idOf(row.sessionId),
    [OTEL.environment]: row.environment === "default" ? undefined : row.environment,
  };
}

/** Langfuse writes zeros where it was told no counts, and keeps OpenInference's names for the details. */
function usageOf(row: JsonObject): JsonObject | undefined {
  const old = { input: row.promptTokens ?? row.inputUsage, output: row.completionTokens ?? row.outputUsage };
  return [row.usageDetails, row.usage, old]
    .map((stated) => Object.entries(asObject(structureOf(stated)) ?? {}))
    .map((counts) =>
      Object.fromEntries(counts.map(([name, count]) => [name.replace(/^\w+_details\./, ""), numberOf(count)])),
    )
    .find((usage) => Object.values(usage).some(Boolean));
}

/** `known` has the ids of the trace's observations, where the record holds them all. */
function observationOf(row: JsonObject, known?: Set<unknown>): SpanDraft {
  const [traceId, start] = [traceIdOf(row.traceId), requiredTime(row.startTime, "startTime")];
  const isTop =
    !row.parentObservationId ||
    String(row.isRootObservation) === "true" ||
    known?.has(row.parentObservationId) === false;
  const type = String(row.type).trim().toLowerCase();
  return {
    traceId,
    spanId: spanIdOf(row.id),
    parentSpanId: isTop ? rootIdOf(traceId) : spanIdOf(row.parentObservationId),
    // A request's handler makes a whole turn without its parent, and the trace's own row may never come.
    kind: isTop ? SpanKind.SERVER : SpanKind.INTERNAL,
    name: idOf(row.name) ?? type,
    start,
    end: row.endTime ? requiredTime(row.endTime, "endTime") : start,
    scope: SCOPE,
    status: row.level === "ERROR" ? { code: SpanStatusCode.ERROR, message: asText(row.statusMessage) } : undefined,
    attributes: attributesOf({
      ...commonAttributes(row, "observation"),
      "langfuse.observation.type": type,
      "langfuse.observation.level": row.level,
      "langfuse.observation.status_message": row.statusMessage,
      "langfuse.observation.model.name": row.model ?? row.providedModelName,
      "langfuse.observation.usage_details": type === "generation" ? usageOf(row) : undefined,
      [GEN_AI.toolCallId]: type === "tool" ? asObject(structureOf(row.metadata))?.tool_call_id : undefined,
    }),
  };
}

function scoreOf(row: JsonObject): SpanDraft {
  const [traceId, time] = [traceIdOf(row.traceId), requiredTime(row.timestamp, "timestamp")];
  // The value of a category is only its index.
  const isNumber = !/^(CATEGORICAL|TEXT|CORRECTION)$/.test(String(row.dataType));
  const words = asText(row.stringValue) ?? (numberOf(row.value) === undefined ? asText(row.value) : undefined);
  const isLabel = isNumber || row.dataType === "CATEGORICAL";
  return {
    traceId,
    spanId: spanIdOf(`score ${idOf(row.id)}`),
    parentSpanId: rootIdOf(traceId),
    name: EVALUATION,
    start: time,
    end: time,
    scope: SCOPE,
    attributes: evaluationAttributes({
      name: idOf(row.name),
      value:
        row.dataType === "NUMERIC" ? checkedNumber(row.value, "value") : isNumber ? numberOf(row.value) : undefined,
      label: isLabel ? words : undefined,
      explanation: asText(row.comment) ?? (isLabel ? undefined : words),
    }),
  };
}

/** One for each import, since a trace's row may not say when it ended, and its observations are in another file. */
export function langfuse(): RecordFormat {
  const ends = new Map<string, number>();

  function traceOf(row: JsonObject): SpanDraft {
    const [traceId, start] = [traceIdOf(row.id), requiredTime(row.timestamp, "timestamp")];
    const type = (row.input ?? row.output) === undefined ? "span" : "agent";
    return {
      traceId,
      spanId: rootIdOf(traceId),
      name: idOf(row.name) ?? "trace",
      start,
      end: ends.get(traceId) ?? start + (numberOf(row.latency) ?? 0) * 1000,
      scope: SCOPE,
      attributes: attributesOf({ ...commonAttributes(row, "trace"), "langfuse.observation.type": type }),
    };
  }

  function add(record: JsonObject): Item[] {
    const parts = partsOf(record);
    const rows = Object.groupBy([fieldsOf(record), ...parts], (row) => kindOf(row) ?? "other");
    const known = parts.some((part) => kindOf(part) === "observation") ? new Set(parts.map(({ id }) => id)) : undefined;
    const observations = (rows.observation ?? []).map((row) => observationOf(row, known));
    for (const { traceId, end } of observations) ends.set(traceId, Math.max(end, ends.get(traceId) ?? 0));
    const { placed = [], loose = [] } = Object.groupBy(rows.score ?? [], (row) => (row.traceId ? "placed" : "loose"));
    const drafts = [...observations, ...(rows.trace ?? []).map(traceOf), ...placed.map(scoreOf)];
    const unread = parts.filter((part) => !kindOf(part)).map(() => problem(INCOMPLETE));
    return [spansItem(RESOURCE, drafts), ...unread, ...loose.map(() => skipped("scores of no trace"))];
  }

  return {
    format: "langfuse",
    noun: "a trace, an observation or a score of Langfuse's",
    fits: (record) => [fieldsOf(record), ...partsOf(record)].some(kindOf),
    orderOf: (record) => Number(kindOf(fieldsOf(record)) !== "observation"),
    open: () => ({ add }),
  };
}
