const HEAD_LENGTH = 64 * 1024;
const USE_OTLP = "send it with an OTLP exporter";
const IMPORT_IT = "save it to a file for spanwheel import, or for the UI's Import page";
const viaCollector = (receiver: string): string => `${USE_OTLP}, or through a Collector with the ${receiver} receiver`;

/** Told by their keys, since some are not even one JSON document. The first that fits counts. */
const FORMATS: [sign: RegExp, explanation: string][] = [
  [/"resource_?logs"\s*:/i, "OTLP logs; post them to /v1/logs"],
  [/"resource_?metrics"\s*:/i, "OTLP metrics; post them to /v1/metrics"],
  [/"resource_?profiles"\s*:/i, "OTLP profiles, which Spanwheel does not take"],
  [/"rootServiceName"\s*:/, "a search result of Tempo, which holds no whole spans; fetch each trace from its API"],
  [
    /"instrumentation_?library_?spans"\s*:/i,
    'OTLP from before version 0.15; upgrade the exporter, or rename "instrumentationLibrarySpans" to "scopeSpans"',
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

/** What `spanwheel import` reads. */
const IMPORTED: [sign: RegExp, name: string][] = [
  [/"batches"\s*:/, "a trace in Tempo's JSON"],
  [/"trace"\s*:\s*\{\s*"resourceSpans"/, "an answer of Tempo's API"],
  [/"result"\s*:\s*\{\s*"resource_?spans"/i, "an answer of Jaeger's v3 API"],
  [/^(?!.*"rootServiceName").*"(traceID|operationName)"\s*:/s, "Jaeger's JSON"],
];

export const formatMistakenForOtlp = (head: string): string | undefined =>
  FORMATS.find(([sign]) => sign.test(head))?.[1];

/** Undefined where the text is in none of the formats that people mistake for OTLP. */
export function otherFormatOf(body: Uint8Array): string | undefined {
  const head = new TextDecoder().decode(body.subarray(0, HEAD_LENGTH));
  const imported = IMPORTED.find(([sign]) => sign.test(head))?.[1];
  const explanation = imported ? `${imported}; ${IMPORT_IT}` : formatMistakenForOtlp(head);
  return explanation && `the body is ${explanation}`;
}
