import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readHealth } from "../../../../src/model/spool/health.ts";
import { importer } from "../../../features/datasets/import/support.ts";
import { startEndpoint } from "./support/endpoint.ts";
import { loadRecorder, testFolder, turnOf } from "./support/host.ts";

const noise = (chars: number) => () => randomBytes(chars / 2).toString("hex");
const runsIn = (spans) => spans.flatMap(({ attributes }) => attributes.get("spanwheel.run.id") ?? []);

async function recording(answer, config = {}) {
  const endpoint = await startEndpoint(answer);
  const host = loadRecorder({ endpoint: endpoint.url, ...config });
  host.start();
  return { endpoint, host, health: () => readHealth(host.spoolDir) };
}

describe("an endpoint that does not take spans", () => {
  test.each([401, 403, 404, 500, 503])("loses none while it answers %i, and is logged once", async (status) => {
    const { endpoint, host, health } = await recording(() => status);
    host.replay("exec-exit-3");
    await expect.poll(() => endpoint.requests.length).toBeGreaterThan(1);
    expect(health()).toMatchObject({
      spool: { spans: 4 },
      last_error: { message: expect.stringContaining("cannot deliver") },
    });

    endpoint.answer = () => 200;
    await expect.poll(health).toMatchObject({ spool: { spans: 0 }, dropped_spans: 0 });
    expect(endpoint.accepted).toHaveLength(4);
    expect(host.warnings).toHaveLength(1);
  });

  test("a restart with the right key delivers what the wrong one could not", async () => {
    const { endpoint, host } = await recording(
      ({ headers }) => (headers.authorization === "Bearer right" ? 200 : 401),
      { key: "wrong" },
    );
    host.replay("exec-exit-3");
    await host.stop();
    expect(host.warnings).toEqual([expect.stringContaining("HTTP 401; check the recorder's key")]);

    loadRecorder({ endpoint: endpoint.url, key: "right" }, { stateDir: host.stateDir }).start();
    await expect.poll(() => endpoint.accepted).toHaveLength(4);
  });

  test("a batch that is always refused stays, and blocks no later one", async () => {
    const { endpoint, host, health } = await recording(({ spans }) => (runsIn(spans).includes("poison") ? 500 : 200));
    host.replay(turnOf("poison", 0));
    await expect.poll(() => endpoint.requests.length).toBeGreaterThan(0);
    host.replay(turnOf("later", 0));
    await expect.poll(() => runsIn(endpoint.accepted)).toEqual(["later"]);
    await expect.poll(health).toMatchObject({ spool: { spans: 1 }, dropped_spans: 0 });
  });

  test("one bad span is dropped, counted and logged, and its turn says so", async () => {
    const isBad = ({ attributes }) => attributes.get("gen_ai.tool.call.id") === "call-2";
    const { endpoint, host, health } = await recording(({ spans }) => (spans.some(isBad) ? 400 : 200));
    host.replay(turnOf("r", 6));
    await expect.poll(health).toMatchObject({ spool: { spans: 0 }, dropped_spans: 1 });
    expect(endpoint.accepted).toHaveLength(6);
    expect(endpoint.accepted.at(-1)?.attributes.get("spanwheel.dropped_spans")).toBe(1);
    expect(host.warnings).toEqual(["spanwheel: dropped 1 span(s) because the endpoint refused them with HTTP 400"]);
  });

  test.each([
    [2, ["spanwheel: dropped 2 span(s) because the endpoint rejected them: too old"]],
    [0, []],
  ])("a partial success that rejects %i spans has them counted, and none sent again", async (rejected, warnings) => {
    const { endpoint, host, health } = await recording(() => 200);
    endpoint.partly = { rejected, message: "too\nold" };
    host.replay(turnOf("r", 6));
    await expect.poll(health).toMatchObject({ last_export_at: expect.any(String), spool: { spans: 0 } });
    expect([health().dropped_spans, endpoint.requests.length, host.warnings]).toEqual([rejected, 1, warnings]);
  });

  test("an address that answers 400 to everything costs no span", async () => {
    const { host, health } = await recording(() => 400);
    host.replay("exec-exit-3");
    await expect.poll(() => health().last_error?.message).toContain("HTTP 400");
    expect(health()).toMatchObject({ spool: { spans: 4 }, dropped_spans: 0 });
  });

  test("a one-shot process is let go though the endpoint never answers", async () => {
    const endpoint = await startEndpoint(() => new Promise(() => {}));
    const host = loadRecorder({ endpoint: endpoint.url });
    for (const { hook, event, ctx } of turnOf("r", 1)) await host.fire(hook, event, ctx);
    // The request has not timed out yet, or there would be an error.
    expect(readHealth(host.spoolDir)).toMatchObject({ spool: { spans: 2 }, last_error: null });
  });
});

describe("request sizes", () => {
  test("a backlog goes out in requests bounded by bytes", async () => {
    const { endpoint, host } = await recording(undefined, { content: true });
    host.replay(turnOf("r", 200, noise(30_000)));
    await expect.poll(() => endpoint.accepted).toHaveLength(201);
    expect(Math.max(...endpoint.requests.map(({ bytes }) => bytes))).toBeLessThan(2 * 2 ** 20);
  });

  test("413 splits a batch, and a span too large alone loses its content but not its outcome", async () => {
    const { endpoint, host, health } = await recording(({ bytes }) => (bytes > 5000 ? 413 : 200), { content: true });
    host.replay(turnOf("r", 5, (call) => noise(call === 3 ? 20_000 : 2000)()));
    await expect
      .poll(health)
      .toMatchObject({ last_export_at: expect.any(String), spool: { spans: 0 }, dropped_spans: 0 });
    const facts = ({ attributes, status }) => [
      status,
      attributes.has("gen_ai.tool.call.result"),
      attributes.has("spanwheel.truncated"),
    ];
    const whole = ["ok", true, false];
    expect(endpoint.accepted.slice(0, 5).map(facts)).toEqual([whole, whole, whole, ["ok", false, true], whole]);
  });
});

describe("the spool", () => {
  test("5,000 spans ended while the endpoint stalls all arrive", async () => {
    const released = Promise.withResolvers<number>();
    const { endpoint, host, health } = await recording(() => released.promise);
    host.replay(turnOf("r", 5000));
    await expect.poll(health).toMatchObject({ spool: { spans: 5001 } });
    released.resolve(200);
    await expect.poll(() => endpoint.accepted.length).toBe(5001);
  });

  test("each file is synced and then its folder, by the thread pool", async () => {
    const handle = await open(import.meta.filename);
    await handle.close();
    const sync = vi.spyOn(Object.getPrototypeOf(handle), "sync");
    onTestFinished(() => sync.mockRestore());
    const synced: number[] = [];
    sync.mockImplementation(async function (this: FileHandle) {
      synced.push((await this.stat()).ino);
    });
    const host = loadRecorder();
    host.replay("plain");
    await host.stop();
    const [segment] = readdirSync(host.spoolDir).sort();
    const paths = [join(host.spoolDir, segment), host.spoolDir, dirname(host.spoolDir), host.stateDir];
    expect(synced.slice(0, 4)).toEqual(paths.map((path) => statSync(path).ino));
  });

  test("one that 0.1.0 wrote is delivered", async () => {
    const stateDir = testFolder();
    cpSync(join(import.meta.dirname, "../../../fixtures/spools/0.1.0"), join(stateDir, "spanwheel/spool"), {
      recursive: true,
    });
    const endpoint = await startEndpoint();
    await loadRecorder({ endpoint: endpoint.url }, { stateDir }).stop();
    await expect.poll(() => endpoint.accepted.map(({ status }) => status)).toEqual(["ok", "error", "ok", "ok"]);
  });

  test("a damaged file is counted, and the rest is delivered", async () => {
    const offline = loadRecorder();
    for (const runId of ["damaged", "whole"]) {
      offline.replay(turnOf(runId, 2));
      await offline.stop();
    }
    writeFileSync(join(offline.spoolDir, readdirSync(offline.spoolDir).sort()[0]), "torn");
    const endpoint = await startEndpoint();
    await loadRecorder({ endpoint: endpoint.url }, { stateDir: offline.stateDir }).stop();
    expect(runsIn(endpoint.accepted)).toEqual(["whole"]);
    expect(readHealth(offline.spoolDir)).toMatchObject({ dropped_spans: 3, spool: { spans: 0 } });
  });

  test("a folder that cannot be written is logged once, and spans go out from memory", async () => {
    const stateDir = testFolder();
    writeFileSync(join(stateDir, "spanwheel"), "a file in the way");
    const endpoint = await startEndpoint();
    const host = loadRecorder({ endpoint: endpoint.url }, { stateDir });
    host.replay("plain");
    await host.stop();
    expect(endpoint.accepted).toHaveLength(2);
    expect(host.warnings).toEqual([expect.stringMatching(/cannot write to .* \(ENOTDIR\), so spans wait in memory/)]);
  });

  test("with no endpoint it keeps everything, privately, and reads back as OTLP", async () => {
    const host = loadRecorder({ agent: "support", environment: "staging" });
    host.replay("exec-exit-3");
    await host.stop();
    const { run, store, turns } = await importer();
    expect((await run(host.spoolDir)).problems).toEqual([]);
    const stored = await store.traces.read((await turns()).map(({ trace_id }) => trace_id));
    const spans = [...stored.values()].flat().flatMap((delivery) => delivery.spans);
    expect(spans.map(({ status }) => status)).toEqual(["ok", "error", "ok", "ok"]);
    expect(Object.fromEntries(spans[0].resource.attributes)).toEqual({
      "service.name": "openclaw",
      "spanwheel.recorder": "openclaw",
      "spanwheel.agent": "support",
      "deployment.environment.name": "staging",
    });
    expect(statSync(host.spoolDir).mode & 0o777).toBe(0o700);
  });

  test("processes that share it and exit mid-turn lose and double nothing", async () => {
    const stateDir = testFolder();
    const endpoint = await startEndpoint();
    const script = `
      import plugin from ${JSON.stringify(import.meta.resolve("../../../../src/agent/plugins/recorder/index.ts"))};
      const hooks = {};
      plugin.register({ pluginConfig: {}, logger: console, on: (name, handler) => (hooks[name] = handler) });
      for (let call = 0; call < 20; call++) {
        hooks.after_tool_call({ runId: String(process.pid), toolName: "exec", toolCallId: String(call) }, {});
        await new Promise((resolve) => setTimeout(resolve, 30));
      }
      process.exit(0);`;
    mkdirSync(join(stateDir, "spanwheel"));
    const run = () =>
      promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
        env: { OPENCLAW_STATE_DIR: stateDir },
      });
    const host = loadRecorder({ endpoint: endpoint.url }, { stateDir });
    const draining = setInterval(host.start, 50);
    await Promise.all([run(), run(), run()]).finally(() => clearInterval(draining));
    await host.stop();
    await expect.poll(() => endpoint.accepted.length).toBe(63);
    expect(new Set(endpoint.accepted.map(({ spanId }) => spanId)).size).toBe(63);
  });
});
