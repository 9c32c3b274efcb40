// The shipped collector-config.yaml on a real Collector. A second Spanwheel takes Jaeger's place here,
// because it gives back every byte that it was sent.
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { capturesIn, loadCapture } from "../analysis/dialects/captures.ts";
import { EXPORTED_TURN, exportOnce, finishedTurn } from "../support/exporters.ts";
import { freePort } from "../support/ports.ts";
import { clientOf, removeFolder, startTestService, type TestService, temporaryFolder } from "../support/service.ts";
import { attributes, otlpJson, result, spanId, spansIn, trace } from "../support/spans.ts";
import { BUILD_TIMEOUT_MS, buildCollector } from "./support/builds.ts";
import { freeAddress } from "./support/process.ts";
import { startCollector } from "./support/programs.ts";

let folder: string;
let whole: TestService;
let stripped: TestService;

beforeAll(() => void buildCollector(), BUILD_TIMEOUT_MS);
beforeEach(async () => {
  folder = temporaryFolder();
  [whole, stripped] = await Promise.all([startTestService(), startTestService()]);
});
afterEach(() => Promise.all([whole.close(), stripped.close()]));

async function collectorWith(env = {}) {
  const collector = await startCollector(folder, { SPANWHEEL_URL: whole.url, JAEGER_OTLP_URL: stripped.url, ...env });
  onTestFinished(() => collector.stop("SIGKILL").then(() => removeFolder(folder)));
  return collector;
}

const stored = async (service, traceId: string) => (await service.request(`/v1/traces/${traceId}`)).json();
const spanCount = async (service, traceId: string) => {
  const json = await stored(service, traceId);
  return json.resourceSpans ? spansIn(json).length : 0;
};

test.each(["with", "without"])("Spanwheel alone gets the content of a span %s events", async (kind) => {
  const ifEvents = (events: object[]) => (kind === "with" ? events : []);
  const collector = await collectorWith();
  const { tool, traceId } = trace();
  const secret = { "tomorrows.attribute": "quokka", "exception.message": "quokka" };
  const span = tool(
    1,
    null,
    "pay",
    { ...result("quokka"), ...secret, "process.exit.code": 3 },
    {
      status: { code: 2, message: "quokka" },
      traceState: "a=quokka",
      events: ifEvents([
        { name: "exception", attributes: attributes({ ...secret, "exception.type": "TypeError" }) },
        { name: "the user said quokka" },
      ]),
      links: [{ traceId, spanId: spanId(9), attributes: attributes(secret) }],
    },
  );
  const request = otlpJson([span], { "service.name": "shop", "process.command_args": ["quokka"] });
  Object.assign(request.resourceSpans[0].scopeSpans[0].scope, { attributes: attributes(secret) });
  await collector.call("/v1/traces", request);
  await expect.poll(() => Promise.all([spanCount(whole, traceId), spanCount(stripped, traceId)])).toEqual([1, 1]);

  const secretsIn = (json) => JSON.stringify(json).split("quokka").length - 1;
  expect(secretsIn(await stored(whole, traceId))).toBe(secretsIn(request));
  expect(secretsIn(await stored(stripped, traceId))).toBe(0);
  expect({ events: [], ...spansIn(await stored(stripped, traceId))[0] }).toMatchObject({
    name: "execute_tool pay",
    status: { code: 2 },
    attributes: attributes({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": "pay",
      "process.exit.code": 3,
    }),
    events: ifEvents([
      { name: "exception", attributes: attributes({ "exception.type": "TypeError" }) },
      { name: "event" },
    ]),
  });
});

test("nothing that was said in any dialect's capture reaches Jaeger", async () => {
  const collector = await collectorWith();
  const captures = ["frameworks", "shop", "diagnostics-otel"].flatMap((group) =>
    capturesIn(group).map((name) => loadCapture(group, name)),
  );
  for (const body of captures.flatMap(({ bodies }) => bodies)) {
    const headers = { "content-type": "application/x-protobuf" };
    expect((await collector.request("/v1/traces", { method: "POST", headers, body })).status).toBe(200);
  }
  const sent = Map.groupBy(
    captures.flatMap(({ requests }) => requests.flat()),
    ({ traceId }) => traceId,
  );
  let copies = "";
  for (const [traceId, spans] of sent) {
    const { size } = new Set(spans.map((span) => span.spanId));
    await expect
      .poll(() => Promise.all([spanCount(whole, traceId), spanCount(stripped, traceId)]))
      .toEqual([size, size]);
    copies += JSON.stringify(await stored(stripped, traceId));
  }

  await Promise.all([whole.settled(), stripped.settled()]);
  const contentOf = async (service) =>
    (await service.trajectories())
      .flatMap((turn) => [
        turn.input,
        turn.output,
        turn.system_prompt,
        ...turn.tool_calls.flatMap((call) => [call.arguments, call.result]),
      ])
      .filter((value) => value !== null);
  const said = await contentOf(whole);
  expect(said.length).toBeGreaterThan(200);
  expect(await contentOf(stripped)).toEqual([]);
  const sentences = said.filter((value) => typeof value === "string" && value.includes(" "));
  expect(sentences.filter((text) => copies.includes(JSON.stringify(text).slice(1, -1).slice(0, 30)))).toEqual([]);
});

test("gRPC and a span of 30 MiB get through while Jaeger is down", async () => {
  const collector = await collectorWith({ JAEGER_OTLP_URL: `http://${await freeAddress()}` });
  const { traceId, spans } = finishedTurn({ output: "x".repeat(30 * 2 ** 20) });
  expect(
    await exportOnce(new OTLPTraceExporter({ url: `http://${collector.grpc}`, timeoutMillis: 60_000 }), spans),
  ).toBeUndefined();
  await expect.poll(() => whole.trajectories(`trace_id=${traceId}`)).toMatchObject([EXPORTED_TURN]);
});

test.each(["SIGTERM", "SIGKILL"] as const)(
  "spans sent while Spanwheel is down arrive later, across a Collector stopped by %s",
  async (signal) => {
    const { key } = await whole.store.keys.create({ scopes: ["ingest", "read"] });
    const port = await freePort();
    const env = { SPANWHEEL_URL: `http://127.0.0.1:${port}`, SPANWHEEL_INGEST_KEY: key };
    const first = await collectorWith(env);
    const { span, traceId } = trace();
    // Some are being retried when the Collector stops, and the last have only just been acknowledged.
    for (let id = 1; id <= 20; id++) await first.send([span(id, null, "early")]);
    await expect.poll(first.log).toMatch(/Will retry.*otlp_http\/spanwheel/);
    for (let id = 21; id <= 40; id++) await first.send([span(id, null, "late")]);
    await first.stop(signal);

    const second = await collectorWith(env);
    await expect.poll(second.log).toMatch(/Will retry.*otlp_http\/spanwheel/);
    const back = await startTestService({ data: whole.data, port, requireKeys: true });
    try {
      await expect.poll(() => spanCount(clientOf(back.url, key), traceId)).toBe(40);
    } finally {
      await back.close();
    }
  },
);

test("spans sent under a wrong key are dropped, logged and counted", async () => {
  const guarded = await startTestService({ requireKeys: true });
  onTestFinished(guarded.close);
  const collector = await collectorWith({ SPANWHEEL_INGEST_KEY: "wrong", SPANWHEEL_URL: guarded.url });
  await collector.send([trace().span(1, null, "lost")]);
  await expect.poll(collector.log).toMatch(/Dropping data.*otlp_http\/spanwheel.*401/);
  const metrics = async () => (await fetch(`http://127.0.0.1:${collector.metricsPort}/metrics`)).text();
  await expect.poll(metrics).toMatch(/^otelcol_exporter_send_failed_spans{.*otlp_http\/spanwheel.*} 1$/m);
});

test("logs reach Spanwheel, and Jaeger gets none", async () => {
  const collector = await collectorWith();
  const told = attributes({ "conversation.id": "talk", prompt: "quokka" });
  const logRecords = [{ timeUnixNano: `${Date.now()}000000`, eventName: "codex.user_prompt", attributes: told }];
  await collector.call("/v1/logs", { resourceLogs: [{ scopeLogs: [{ logRecords }] }] });
  await expect.poll(() => whole.trajectories()).toMatchObject([{ input: "quokka" }]);
  expect(await stripped.trajectories()).toEqual([]);
});
