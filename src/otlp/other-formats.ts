// Names what was posted in place of OTLP traces, which would otherwise read as an export of no spans.
import { asArray, asObject, type JsonObject } from "../lib/json.ts";

const HEAD_LENGTH = 64 * 1024;
const USE_OTLP = "send it with an OTLP exporter";
const viaCollector = (receiver: string): string => `${USE_OTLP}, or through a Collector with the ${receiver} receiver`;

/** Told by their keys, since some are not even one JSON document. The first that fits counts. */
const FORMATS: [sign: RegExp, explanation: string][] = [
  [/"resource_?logs"\s*:/i, "OTLP logs; post them to /v1/logs"],
  [/"resource_?metrics"\s*:/i, "OTLP metrics; post them to /v1/metrics"],
  [/"resource_?profiles"\s*:/i, "OTLP profiles, which Spanwheel does not take"],
  [
    /"batches"\s*:/,
    'a trace in Tempo\'s JSON; rename "batches" to "resourceSpans", and any "instrumentationLibrarySpans" to "scopeSpans"',
  ],
  [/"trace"\s*:\s*\{\s*"resourceSpans"/, 'an answer of Tempo\'s API; post the value of "trace" alone'],
  [/"result"\s*:\s*\{\s*"resource_?spans"/i, 'an answer of Jaeger\'s v3 API; post the value of "result" alone'],
  [/"rootServiceName"\s*:/, "a search result of Tempo, which holds no whole spans; fetch each trace from its API"],
  [
    /"instrumentation_?library_?spans"\s*:/i,
    'OTLP from before version 0.15; upgrade the exporter, or rename "instrumentationLibrarySpans" to "scopeSpans"',
  ],
  [
    /"(traceID|operationName)"\s*:/,
    `Jaeger's JSON; ${USE_OTLP}, or post the "result" of Jaeger's GET /api/v3/traces/{id}`,
  ],
  [
    /"context"\s*:\s*\{\s*"trace_id"|"SpanContext"\s*:|\binstrumentation(Scope|Library)"?\s*:|\btraceId: '/,
    `the output of a console exporter; ${USE_OTLP} in its place`,
  ],
  [
    /"(localEndpoint|binaryAnnotations)"\s*:|"traceId"\s*:\s*"\w+"\s*,\s*"(id|parentId)"/,
    `Zipkin's JSON; ${viaCollector("zipkin")}`,
  ],
];

/** Undefined where the text is in none of the formats that people mistake for OTLP. */
export function otherFormatOf(body: Uint8Array): string | undefined {
  const head = new TextDecoder().decode(body.subarray(0, HEAD_LENGTH));
  const explanation = FORMATS.find(([sign]) => sign.test(head))?.[1];
  return explanation && `the body is ${explanation}`;
}

const isFilled = (value: unknown): boolean => Object.keys(asObject(value) ?? asArray(value)).length > 0;

/** For each level of a request: the key of the next, and the keys that describe it. */
const LEVELS = [
  { next: /^resource(Spans|_spans)$/, own: /^$/ },
  { next: /^scope(Spans|_spans)$/, own: /^(resource|schemaUrl|schema_url)$/ },
  { next: /^spans$/, own: /^(scope|schemaUrl|schema_url)$/ },
];

/** Whether a request without spans was meant as one. Unknown fields are allowed, but not in place of the spans. */
export function isEmptyExport(group: JsonObject, depth = 0): boolean {
  const level = LEVELS[depth];
  if (!level) return true;
  const keys = Object.keys(group);
  const next = keys.find((key) => level.next.test(key));
  if (next === undefined) return keys.every((key) => level.own.test(key) || (depth > 0 && !isFilled(group[key])));
  return asArray(group[next]).every((below) => isEmptyExport(asObject(below) ?? {}, depth + 1));
}
