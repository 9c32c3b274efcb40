// One turn, in which a refund fails, as each tracing backend exports it.
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { otlpJson, trace } from "../../../support/spans.ts";
import { callsOf, fileWith, folderWith, importer, jsonLines } from "./support.ts";

const TRACE = `${"0".repeat(16)}${"a1".repeat(8)}`;
const START = Date.parse("2026-03-01T10:00:00Z");
const idOf = (number: number) => String(number).padStart(16, "0");
const iso = (seconds: number) => new Date(START + seconds * 1000).toISOString();
const csv = (rows: object[], options = {}) =>
  stringify(rows, { header: true, columns: [...new Set(rows.flatMap(Object.keys))], ...options });

async function expectTurn(path: string, format: string, more = {}) {
  const { run, turns } = await importer();
  expect(await run(path, { agent: "shop" })).toMatchObject({ read: [{ format }], problems: [] });
  const all = await turns();
  const usage = { input_tokens: 120, output_tokens: 7, cache_read_tokens: 100 };
  const times = { started_at: iso(0), duration_ms: 3000 };
  const said = { input: "Refund it", output: "It failed" };
  expect(all).toMatchObject([
    { agent: "shop", trace_id: TRACE, conversation_id: "s1", usage, ...times, ...said, ...more },
  ]);
  expect([callsOf(all[0]), all[0].tool_calls[0].error]).toEqual([["refund failed"], "card expired"]);
  expect((await run(path, { agent: "shop" })).read).toMatchObject([{ new_spans: 0 }]);
}

const STEPS = [
  { kind: "AGENT", name: "desk", from: 0, to: 3, attributes: { "session.id": "s1" } },
  { kind: "TOOL", name: "refund", from: 0, to: 1, attributes: {}, error: "card expired" },
  {
    kind: "LLM",
    name: "chat",
    from: 1,
    to: 3,
    attributes: {
      "llm.token_count.prompt": 120,
      "llm.token_count.completion": 7,
      "llm.token_count.prompt_details.cache_read": 100,
      "llm.input_messages.0.message.role": "user",
      "llm.input_messages.0.message.content": "Refund it",
      "llm.output_messages.0.message.role": "assistant",
      "llm.output_messages.0.message.content": "It failed",
    },
  },
];

const tags = (values: object) =>
  Object.entries(values).map(([key, value]) => ({ key, value, type: typeof value === "number" ? "int64" : "string" }));
const jaegerTrace = {
  traceID: TRACE.slice(16),
  processes: { p1: { serviceName: "desk", tags: tags({ "deployment.environment.name": "prod" }) } },
  spans: STEPS.map(({ kind, name, from, to, attributes, error }, at) => ({
    traceID: TRACE.slice(16),
    spanID: String(at + 1),
    operationName: name,
    references: at ? [{ refType: "CHILD_OF", traceID: TRACE.slice(16), spanID: "1" }] : [],
    startTime: (START + from * 1000) * 1000,
    duration: (to - from) * 1e6,
    tags: tags({ ...attributes, "openinference.span.kind": kind, ...(error && { error: "true" }) }),
    logs: error ? [{ timestamp: START * 1000, fields: tags({ event: "exception", "exception.message": error }) }] : [],
    processID: "p1",
  })),
};

const base64 = (hex: string) => Buffer.from(hex, "hex").toString("base64");
const { resourceSpans } = otlpJson(
  STEPS.map(({ kind, name, from, to, attributes, error }, at) => ({
    ...trace().span(at + 1, null, name, { ...attributes, "openinference.span.kind": kind }),
    traceId: base64(TRACE),
    spanId: base64(idOf(at + 1)),
    parentSpanId: at ? base64(idOf(1)) : undefined,
    startTimeUnixNano: `${START + from * 1000}000000`,
    endTimeUnixNano: `${START + to * 1000}000000`,
    status: error ? { code: "STATUS_CODE_ERROR", message: error } : {},
  })),
);
const batches = resourceSpans.map(({ resource, scopeSpans }) => ({
  resource,
  instrumentationLibrarySpans: scopeSpans,
}));

const phoenixSpans = STEPS.map(({ kind, name, from, to, attributes, error }, at) => ({
  name,
  span_kind: kind,
  context: { trace_id: TRACE, span_id: idOf(at + 1) },
  parent_id: at ? idOf(1) : null,
  start_time: iso(from),
  end_time: iso(to),
  status_code: error ? "ERROR" : "OK",
  status_message: error ?? "",
  attributes,
}));
const dataframe = (time: (iso: string) => unknown, list: (role: string, text: string) => unknown) =>
  phoenixSpans.map(({ context, attributes, start_time, end_time, ...rest }) => ({
    ...rest,
    start_time: time(start_time),
    end_time: time(end_time),
    "context.trace_id": context.trace_id,
    "context.span_id": context.span_id,
    ...Object.fromEntries(
      Object.entries(attributes).flatMap(([key, value]) =>
        key.includes("messages") ? [] : [[`attributes.${key}`, value]],
      ),
    ),
    "attributes.llm.input_messages": rest.span_kind === "LLM" ? list("user", "Refund it") : null,
    "attributes.llm.output_messages": rest.span_kind === "LLM" ? list("assistant", "It failed") : null,
  }));
const printed = dataframe(
  (time) => time.replace("T", " ").replace("Z", "000+00:00"),
  (role, text) => `[{'message.role': '${role}', 'message.content': '${text}', 'message.name': None}]`,
);

test.each([
  [
    "jaeger",
    "its UI's download",
    JSON.stringify({ data: [jaegerTrace], errors: null }, null, 2),
    { environment: "prod" },
  ],
  ["tempo", "Grafana's download", JSON.stringify({ batches }, null, 2), {}],
  ["tempo", "its v2 API", JSON.stringify({ trace: { resourceSpans }, metrics: {} }), {}],
  ["phoenix", "its REST API", JSON.stringify({ data: phoenixSpans, next_cursor: null }), {}],
  [
    "phoenix",
    "a dataframe as JSON Lines",
    jsonLines(dataframe(Date.parse, (role, content) => [{ message: { role, content } }])),
    {},
  ],
  [
    "phoenix",
    "a dataframe with its header in capitals",
    csv(printed).replace(/.*/, (names) => names.toUpperCase()),
    {},
  ],
  ["phoenix", "a dataframe that a spreadsheet saved", `Spans;;\r\n${csv(printed, { delimiter: ";" })};;\r\n`, {}],
])("%s: %s", (format, _, text, more) => expectTurn(fileWith(text), format, more));

const traceRow = { id: TRACE, projectId: "p", name: "desk", timestamp: iso(0), sessionId: "s1", input: "Refund it" };
const common = { traceId: TRACE, projectId: "p", parentObservationId: null };
const observations = [
  {
    ...common,
    id: "o1",
    type: "TOOL",
    name: "refund",
    startTime: iso(0),
    endTime: iso(1),
    level: "ERROR",
    statusMessage: "card expired",
  },
  {
    ...common,
    id: "o2",
    type: "GENERATION",
    startTime: iso(1),
    endTime: iso(3),
    input: [{ role: "user", content: "Refund it" }],
    output: { role: "assistant", content: "It failed" },
    usageDetails: { input: 20, input_cached_tokens: 100, output: 7, total: 127 },
  },
];
const scores = [
  { id: "f1", traceId: TRACE, timestamp: iso(9), name: "correctness", dataType: "NUMERIC", value: 0.4 },
  {
    id: "f2",
    traceId: TRACE,
    timestamp: iso(9),
    name: "helpfulness",
    dataType: "CATEGORICAL",
    value: 0,
    stringValue: "fair",
  },
];
const mapped = (change: (name: string, value: unknown) => [string, unknown]) => (row: object) =>
  Object.fromEntries(Object.entries(row).map(([name, value]) => change(name, value)));
const inBlob = mapped((name, value) => [
  name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
  /time/i.test(name) ? String(value).replace("T", " ").replace("Z", "000") : value,
]);
const encoded = mapped((name, value) => [name, JSON.stringify(value ?? "")]);
const tables = (write: (rows: object[]) => string) => ({
  "1": write([traceRow]),
  "2": write(scores),
  "3": write(observations),
});

test.each([
  ["the API's trace", { one: JSON.stringify({ ...traceRow, observations, scores }) }],
  ["the UI's download", { one: JSON.stringify({ trace: { ...encoded(traceRow), scores }, observations }, null, 2) }],
  [
    "a trace whose observations do not name it",
    { one: JSON.stringify({ ...traceRow, scores, observations: observations.map(({ traceId, ...rest }) => rest) }) },
  ],
  ["the UI's CSV", tables((rows) => csv(rows.map(encoded)))],
  ["a blob export", tables((rows) => jsonLines(rows.map(inBlob)))],
])("langfuse: %s", (_, files) => expectTurn(folderWith(files), "langfuse", { reward: 0.4, complete: true }));

test("langfuse: a table of traces or of observations gives turns by itself", async () => {
  const { run, turns } = await importer();
  await run(fileWith(JSON.stringify([{ ...traceRow, id: "mine", output: "Done", latency: 2 }])));
  await run(fileWith(JSON.stringify(observations.slice(1))));
  expect(await turns()).toMatchObject([
    { agent: "langfuse", output: "Done", duration_ms: 2000, complete: true },
    { agent: "langfuse", output: "It failed", duration_ms: 2000, complete: true },
  ]);
});

test("a time that could be read two ways is refused with its line", async () => {
  const { run } = await importer();
  const report = await run(fileWith(csv(printed.with(1, { ...printed[1], start_time: "01/03/2026 10:00" }))));
  expect(report).toMatchObject({
    read: [{ new_spans: 2 }],
    problems: [{ line: 3, message: expect.stringContaining("start_time must be") }],
  });
});
