import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestService, type TestService } from "../support/service.ts";
import { otlpJson, trace } from "../support/spans.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

const post = (body: unknown) =>
  service.request("/v1/traces", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });

const { traceId, agent } = trace();
const otlp = otlpJson([agent(1, null)]);
const printed = JSON.stringify({ name: "chat", context: { trace_id: `0x${traceId}`, span_id: "0x01" } }, null, 4);

test.each([
  [
    /Jaeger's JSON.*spanwheel import/,
    { data: [{ traceID: traceId, spans: [{ operationName: "chat" }], processes: {} }] },
  ],
  [/Jaeger's JSON/, { traceID: traceId, spans: [] }],
  [/Jaeger's v3 API.*spanwheel import/, { result: otlp }],
  [/Tempo's JSON.*spanwheel import/, { batches: otlp.resourceSpans }],
  [/Tempo's API.*spanwheel import/, { trace: otlp, metrics: {} }],
  [/search result of Tempo/, { traces: [{ traceID: traceId, rootServiceName: "shop" }] }],
  [/Zipkin's JSON.*zipkin receiver/, [{ traceId, id: "01", name: "chat" }]],
  [/Zipkin's JSON/, [[{ name: "chat", localEndpoint: { serviceName: "shop" } }]]],
  [/console exporter/, printed],
  [/console exporter/, `${printed}\n${printed}`],
  [/console exporter/, `{\n  instrumentationScope: { name: 'ai' },\n  traceId: '${traceId}'\n}`],
  [/logs.*\/v1\/logs/, { resourceLogs: [{ scopeLogs: [{ logRecords: [{}] }] }] }],
  [/metrics.*\/v1\/metrics/, { resource_metrics: [{}] }],
  [/before version 0.15/, { resourceSpans: [{ instrumentationLibrarySpans: [{ spans: [agent(1, null)] }] }] }],
  [/no spans under resourceSpans/, { resourceSpans: [{ spans: [agent(1, null)] }] }],
  [/no spans under resourceSpans/, { spans: [agent(1, null)] }],
  [/no spans under resourceSpans/, { message: "hello" }],
])("JSON that holds no OTLP traces is refused by name: %s", async (message, body) => {
  const response = await post(body);
  expect([response.status, (await response.json()).message]).toEqual([400, expect.stringMatching(message)]);
  expect(await service.store.traces.lastArrival()).toBeNull();
});

test.each([
  "",
  {},
  { resourceSpans: [] },
  { resource_spans: null },
  { resourceSpans: [], addedLater: { a: 1 } },
  { resourceSpans: [{ resource: { attributes: [] } }] },
  otlpJson([]),
])("an empty export is taken: %j", async (body) => {
  expect((await post(body)).status).toBe(200);
});
