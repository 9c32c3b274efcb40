import { createRequire } from "node:module";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BatchSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import { expect, onTestFinished, test, vi } from "vitest";
import { createSpanProcessor, currentRelease } from "../../../src/agent/sdk/index.ts";
import { spansIn } from "../../support/spans.ts";
import { startEndpoint } from "../plugins/recorder/support/endpoint.ts";
import { serviceForTests } from "./support.ts";

const harness = serviceForTests();
const { script } = harness;

function applicationProvider() {
  const exporter = new OTLPTraceExporter({ url: `${harness.service.url}/v1/traces` });
  const provider = new TracerProvider({ spanProcessors: [new BatchSpanProcessor({ exporter })] });
  onTestFinished(() => provider.shutdown());
  return provider;
}

test("a script that just ends delivers its turn, with nothing about the machine in the resource", async () => {
  const run = await script(`console.log(startSpanwheel().turn({}, (turn) => turn.traceId))`, {
    SPANWHEEL_AGENT: "cli",
  });
  expect(run).toMatchObject({ code: 0, stderr: "" });
  const [{ resource }] = (await harness.service.get(`/v1/traces/${run.stdout.trim()}`)).resourceSpans;
  expect(Object.fromEntries(resource.attributes.map(({ key, value }) => [key, value.stringValue]))).toEqual({
    "service.name": "cli",
    "spanwheel.agent": "cli",
    "spanwheel.recorder": "sdk",
  });
});

test("it starts no exporter for metrics or logs", async () => {
  const endpoint = await startEndpoint();
  const code = `import { logs, metrics } from "@opentelemetry/api";
    const spanwheel = startSpanwheel();
    metrics.getMeter("app").createCounter("hits").add(1);
    logs.getLogger("app").emit({ body: "hello" });
    spanwheel.turn({}, () => "done");
    await spanwheel.shutdown();`;
  const run = await script(code, { SPANWHEEL_ENDPOINT: "", OTEL_EXPORTER_OTLP_ENDPOINT: endpoint.url });
  expect(run).toMatchObject({ code: 0, stderr: "" });
  expect(endpoint.requests.map(({ path }) => path)).toEqual(["/v1/traces"]);
});

test("an application's registered provider is used and left running, and its span is the turn's parent", async () => {
  const code = `import { trace } from "@opentelemetry/api";
    import { NodeSDK } from "@opentelemetry/sdk-node";
    const sdk = new NodeSDK({ autoDetectResources: false, metricReaders: [], logRecordProcessors: [] });
    sdk.start();
    const spanwheel = startSpanwheel({ agent: "borrower", content: true });
    await trace.getTracer("app").startActiveSpan("request", async (span) => {
      spanwheel.turn({}, () => spanwheel.tool({ name: "t" }, (call) => (call.outcome("unknown"), { ok: true })));
      await spanwheel.shutdown();
      span.end();
    });
    await sdk.shutdown();`;
  const run = await script(code, { OTEL_EXPORTER_OTLP_ENDPOINT: harness.service.url });
  expect(run).toMatchObject({ code: 0, stderr: "" });
  const [turn] = await harness.turnsOf("borrower");
  expect(turn.tool_calls).toMatchObject([{ outcome: "unknown" }]);
  const names = spansIn(await harness.service.get(`/v1/traces/${turn.trace_id}`)).map(({ name }) => name);
  expect(names.sort()).toEqual(["execute_tool t", "invoke_agent", "request"]);
});

test("a provider that an older copy of the API registered is found", async () => {
  const older = createRequire(import.meta.resolve("@ai-sdk/otel"))("@opentelemetry/api");
  const slot = Symbol.for("opentelemetry.js.api.1");
  const forget = () => void Reflect.deleteProperty(globalThis, slot);
  forget();
  onTestFinished(forget);
  older.trace.setGlobalTracerProvider(applicationProvider());
  expect(globalThis[slot].version).toMatch(/^1\.9\./);
  const { turn, tool, turns, warnings } = harness.start();
  turn({}, () => tool({ name: "t" }, () => ({ ok: true })));
  expect(await turns()).toMatchObject([{ tool_calls: [{ outcome: "ok" }] }]);
  expect(warnings).toEqual([]);
});

test("steps nest under a provider that is registered nowhere", async () => {
  const { turn, tool, turns } = harness.start({ tracerProvider: applicationProvider(), environment: "staging" });
  await turn({}, async () => {
    await Promise.resolve();
    tool({ name: "t" }, () => {});
  });
  expect(await turns()).toMatchObject([{ environment: "staging", tool_calls: [{ name: "t" }] }]);
});

test("two agents in one process keep their names", async () => {
  const [first, second] = [harness.start(), harness.start()];
  for (const { turn } of [first, second]) turn({}, () => "done");
  expect([await second.turns(), await first.turns()]).toMatchObject([
    [{ agent: second.agent }],
    [{ agent: first.agent }],
  ]);
});

test("the default address is the local service, and never stands in for a mistyped one", async () => {
  const fetch = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("not sent"));
  onTestFinished(() => fetch.mockRestore());
  const warnings: string[] = [];
  const mistyped = { agent: "a", endpoint: "spanwheel:4318", onWarning: (text) => warnings.push(text) };
  createSpanProcessor(mistyped);
  expect(warnings).toEqual([expect.stringMatching(/^endpoint .*http or https URL/)]);
  await currentRelease(mistyped);
  await currentRelease({ ...mistyped, endpoint: undefined });
  expect(fetch.mock.calls.map(([url]) => url)).toEqual(["http://127.0.0.1:4318/v1/agents/a/release"]);
});

test("feedback finds its route beside a traces endpoint that ends in a slash", async () => {
  const run = await script(`console.log(await startSpanwheel({ agent: "a" }).feedback({ runId: "r", score: 1 }))`, {
    SPANWHEEL_ENDPOINT: "",
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${harness.service.url}/v1/traces/`,
  });
  expect(run).toEqual({ code: 0, stdout: "true\n", stderr: "" });
});
