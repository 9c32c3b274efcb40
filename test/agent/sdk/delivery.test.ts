import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { limit, start } from "../../features/usage/support.ts";
import { makeKey } from "../../support/operator.ts";
import { freePort } from "../../support/ports.ts";
import { startTestService } from "../../support/service.ts";
import { spansIn } from "../../support/spans.ts";
import { startEndpoint } from "../plugins/recorder/support/endpoint.ts";
import { testFolder } from "../plugins/recorder/support/host.ts";
import { serviceForTests } from "./support.ts";

const harness = serviceForTests();
const { script } = harness;

const turns = (count: number) => `const spanwheel = startSpanwheel({ agent: "a" });
  for (let turn = 0; turn < ${count}; turn++) await spanwheel.turn({}, async () => spanwheel.tool({ name: "t" }, () => "x"));`;
const filesIn = (folder: string) => readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));

function noDisk() {
  const file = join(testFolder(), "file");
  writeFileSync(file, "");
  return join(file, "spool");
}

describe("through an outage", () => {
  test("agents that end, exit, crash or are killed lose no span, and keep them private", async () => {
    const [port, HOME] = [await freePort(), testFolder()];
    const env = { HOME, XDG_STATE_HOME: "", SPANWHEEL_ENDPOINT: `http://127.0.0.1:${port}` };
    const endings = [
      "",
      "process.exit(0)",
      "throw 1",
      'process.kill(process.pid, "SIGKILL")',
      "process.kill(process.pid)",
    ];
    const runs = await Promise.all(endings.map((ending) => script(`${turns(3)} ${ending}`, env)));
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 1, "SIGKILL", "SIGTERM"]);
    expect(runs[0].stderr).toMatch(
      /^spanwheel: cannot deliver to .*; spans wait in .*\.local.state.spanwheel.spool.a-\w+\n$/,
    );
    expect(filesIn(HOME).filter((path) => statSync(path).mode & 0o077)).toEqual([]);

    const service = await startTestService({ port });
    onTestFinished(() => service.close());
    expect(await script('console.log(await startSpanwheel({ agent: "a" }).shutdown())', env)).toEqual({
      code: 0,
      stdout: "true\n",
      stderr: "",
    });
    await service.settled();
    expect(await service.trajectories()).toMatchObject(Array(15).fill({ complete: true, tool_calls: [{ name: "t" }] }));
    expect(filesIn(HOME).filter((path) => /\.(gz|journal|lock)$/.test(path))).toEqual([]);
  });

  test("spans that a quota refuses wait in the spool, and count once when it is lifted", async () => {
    const service = await start();
    const env = { HOME: testFolder(), XDG_STATE_HOME: "", SPANWHEEL_ENDPOINT: service.url };
    await limit(service, { spans: 0 });
    expect((await script(turns(3), env)).stderr).toMatch(/HTTP 429; past a quota or a rate.*spans wait in/);
    await limit(service, {});
    await script('await startSpanwheel({ agent: "a" }).shutdown()', env);
    expect((await service.get("/v1/usage")).spans).toBe(6);
  });

  test("a running agent delivers by itself once the endpoint is back", async () => {
    const endpoint = await startEndpoint(() => 503);
    const { tool, flush, spans } = harness.start({ endpoint: endpoint.url });
    tool({ name: "t" }, () => {});
    expect([await flush(), spans()]).toEqual([false, { waiting: 1, lost: 0 }]);
    endpoint.answer = () => 200;
    await expect.poll(() => endpoint.accepted).toHaveLength(1);
  });

  test("a script is let go while its request is still unanswered", async () => {
    const endpoint = await startEndpoint(() => new Promise(() => {}));
    const SPANWHEEL_SPOOL_DIR = testFolder();
    const env = { SPANWHEEL_ENDPOINT: endpoint.url, SPANWHEEL_SPOOL_DIR, OTEL_EXPORTER_OTLP_TIMEOUT: "3600000" };
    expect(await script(turns(1), env)).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(readdirSync(SPANWHEEL_SPOOL_DIR)).toEqual([expect.stringMatching(/-2-\d+-\d+\.v1\.json\.gz$/)]);
  });

  test("a flush waits as long as a busy endpoint asks", async () => {
    const endpoint = await startEndpoint(() => (endpoint.requests.length === 1 ? 429 : 200));
    endpoint.headers = { "retry-after": "1" };
    const { tool, flush } = harness.start({ endpoint: endpoint.url });
    tool({ name: "t" }, () => {});
    expect([await flush(), endpoint.requests.length]).toEqual([true, 2]);
  });

  test("what a wrong key could not deliver, the right one does", async () => {
    const guarded = await startTestService({ requireKeys: true });
    onTestFinished(() => guarded.close());
    const { key } = await makeKey(guarded.store, { scopes: ["ingest"] });
    const wrong = harness.start({ endpoint: guarded.url, agent: "keyed", key: "swk_wrong" });
    wrong.turn({}, () => "done");
    expect([await wrong.flush(), await wrong.shutdown()]).toEqual([false, false]);
    expect(wrong.warnings).toEqual([expect.stringContaining("HTTP 401")]);
    const right = harness.start({ endpoint: guarded.url, agent: "keyed", key });
    expect([right.spans().waiting, await right.flush(), right.spans()]).toEqual([1, true, { waiting: 0, lost: 0 }]);
  });

  test("spans wait for their own endpoint, and go to no other", async () => {
    const [down, other] = [await startEndpoint(() => 503), await startEndpoint()];
    for (const { url } of [down, other]) {
      const { tool, shutdown } = harness.start({ endpoint: url, agent: "moved" });
      tool({ name: url }, () => {});
      await shutdown();
    }
    expect(other.accepted.map(({ name }) => name)).toEqual([`execute_tool ${other.url}`]);
  });

  test("a full spool drops its oldest spans, counts them and marks their turn", async () => {
    const endpoint = await startEndpoint(() => 503);
    const { turn, tool, flush, spans } = harness.start({ endpoint: endpoint.url, spoolMaxMb: 1, content: true });
    const noise = () => crypto.getRandomValues(new Uint32Array(1000)).join(" ");
    turn({}, () => Array.from({ length: 300 }, () => tool({ name: "t" }, noise)).length);
    const { waiting, lost } = spans();
    expect([lost > 0, waiting + lost]).toEqual([true, 301]);
    endpoint.answer = () => 200;
    expect(await flush()).toBe(false);
    expect(endpoint.accepted.at(-1)?.attributes.get("spanwheel.dropped_spans")).toBe(lost);
  });
});

test("scripts of one agent that run at once each deliver before they exit, and nothing twice", async () => {
  const endpoint = await startEndpoint();
  const runs = await Promise.all([1, 2, 3, 4].map(() => script(turns(300), { SPANWHEEL_ENDPOINT: endpoint.url })));
  expect(runs).toMatchObject(Array(4).fill({ code: 0, stderr: "" }));
  expect([endpoint.accepted.length, new Set(endpoint.accepted.map(({ spanId }) => spanId)).size]).toEqual([2400, 2400]);
});

test("feedback that is given during an outage is sent by a later run, once", async () => {
  const port = await freePort();
  const env = { SPANWHEEL_ENDPOINT: `http://127.0.0.1:${port}`, SPANWHEEL_SPOOL_DIR: testFolder() };
  const rating = 'console.log(await startSpanwheel({ agent: "a" }).feedback({ runId: "r", score: 1 }))';
  expect(await script(rating, env)).toMatchObject({
    stdout: "false\n",
    stderr: expect.stringContaining("it waits in"),
  });

  const service = await startTestService({ port });
  onTestFinished(() => service.close());
  const later = await script('console.log(await startSpanwheel({ agent: "a" }).flush())', env);
  expect(later).toEqual({ code: 0, stdout: "true\n", stderr: "" });
  expect((await service.get("/v1/feedback")).items).toMatchObject([{ target: { id: "r" }, score: 1 }]);
  expect(readdirSync(join(env.SPANWHEEL_SPOOL_DIR, "feedback"))).toEqual([]);
});

test("a burst arrives whole", async () => {
  const endpoint = await startEndpoint();
  const { tool, flush, warnings } = harness.start({ endpoint: endpoint.url });
  for (let count = 0; count < 7200; count++) tool({ name: "t" }, () => {});
  expect([await flush(), endpoint.accepted.length, warnings]).toEqual([true, 7200, []]);
});

test("spans that a partial success rejects are counted as lost", async () => {
  const endpoint = await startEndpoint();
  endpoint.partly = { rejected: 1, message: "too old" };
  const { tool, flush, spans, warnings } = harness.start({ endpoint: endpoint.url });
  tool({ name: "t" }, () => {});
  expect([await flush(), spans().lost]).toEqual([false, 1]);
  expect(warnings).toEqual(["dropped 1 span(s) because the endpoint rejected them: too old"]);
});

describe("without a writable disk", () => {
  const NO_DISK = expect.stringMatching(/cannot write to .* so spans wait in memory/);

  test("it says so once, and delivers from memory, also after an outage", async () => {
    const endpoint = await startEndpoint(() => (endpoint.requests.length === 2 ? 503 : 200));
    const { tool, flush, spans, warnings } = harness.start({ endpoint: endpoint.url, spoolDir: noDisk() });
    for (const name of ["one", "two", "three"]) {
      tool({ name }, () => {});
      expect(await flush()).toBe(true);
    }
    expect([endpoint.accepted.length, spans()]).toEqual([3, { waiting: 0, lost: 0 }]);
    expect(warnings).toEqual([NO_DISK, expect.stringMatching(/HTTP 503.*spans wait in memory$/)]);
  });

  test("a script that ends in an outage says how many spans it lost", async () => {
    const env = { SPANWHEEL_ENDPOINT: `http://127.0.0.1:${await freePort()}`, SPANWHEEL_SPOOL_DIR: noDisk() };
    const { code, stderr } = await script(turns(3), env);
    expect([code, ...stderr.trim().split("\n")]).toEqual([
      0,
      NO_DISK,
      expect.stringContaining("cannot deliver"),
      "spanwheel: dropped 6 span(s) because there was no disk to keep them on",
    ]);
  });
});

test("an application's own provider can spool too, and its spans keep their scope, events and links", async () => {
  const { stdout, ...ending } = await script(`import { createSpanProcessor } from "spanwheel/sdk";
    import { TracerProvider } from "@opentelemetry/sdk-trace";
    const tracer = new TracerProvider({ spanProcessors: [createSpanProcessor()] }).getTracer("framework", "2.0");
    const links = [{ context: { traceId: "1".repeat(32), spanId: "2".repeat(16), traceFlags: 1 } }];
    const span = tracer.startSpan("work", { links, startTime: 1800000000001, attributes: { list: [1, 2] } });
    span.addEvent("retry", { attempt: 2 }, [1800000000, 1234567]).end(1800000000002);
    console.log(span.spanContext().traceId);`);
  expect(ending).toEqual({ code: 0, stderr: "" });
  const stored = await harness.service.get(`/v1/traces/${stdout.trim()}`);
  expect(stored.resourceSpans[0].scopeSpans[0].scope).toMatchObject({ name: "framework", version: "2.0" });
  expect(spansIn(stored)).toMatchObject([
    {
      startTimeUnixNano: "1800000000001000000",
      attributes: [{ key: "list", value: { arrayValue: { values: [{}, {}] } } }],
      events: [{ name: "retry", timeUnixNano: "1800000000001234567", attributes: [{ key: "attempt" }] }],
      links: [{ traceId: "1".repeat(32), spanId: "2".repeat(16) }],
    },
  ]);
});

test("secrets in a framework's content are masked before they reach the disk", async () => {
  const spoolDir = testFolder();
  const code = `import { trace } from "@opentelemetry/api";
    startSpanwheel();
    const attributes = { "ai.prompt": "Use DB_PASSWORD=hunter2", "ai.toolCall.args": '{"password":"hunter2"}' };
    trace.getTracer("framework").startSpan("work", { attributes }).end();
    process.kill(process.pid, "SIGKILL");`;
  await script(code, { SPANWHEEL_SPOOL_DIR: spoolDir });
  const [journal] = readdirSync(spoolDir).map((name) => readFileSync(join(spoolDir, name), "utf8"));
  expect(JSON.parse(journal).spans[0].attributes).toEqual({
    "ai.prompt": "Use DB_PASSWORD=[masked]",
    "ai.toolCall.args": '{"password":"[masked]"}',
  });
});

test("OpenTelemetry's variables for headers and compression are obeyed", async () => {
  const guarded = await startTestService({ requireKeys: true });
  onTestFinished(() => guarded.close());
  const { key } = await makeKey(guarded.store, { scopes: ["ingest"] });
  const run = await script(`${turns(1)} console.log(await spanwheel.flush())`, {
    SPANWHEEL_ENDPOINT: guarded.url,
    OTEL_EXPORTER_OTLP_HEADERS: `Authorization=Bearer%20${key}`,
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
  });
  expect(run).toEqual({ code: 0, stdout: "true\n", stderr: "" });
});
