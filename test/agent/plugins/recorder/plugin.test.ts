import { existsSync } from "node:fs";
import { context, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { observe } from "../../../../src/model/openclaw/observe.ts";
import { readHealth } from "../../../../src/model/spool/health.ts";
import { startEndpoint } from "./support/endpoint.ts";
import { captured, expected, loadRecorder, turnOf } from "./support/host.ts";

const deepFreeze = (value) => {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
};
const fail = () => {
  throw new Error("broken");
};

describe("the wrapper for hooks that could alter a run", () => {
  test.each([
    ["returns an instruction", () => ({ block: true }), 0],
    ["throws", fail, 1],
    ["rejects later", async () => fail(), 1],
  ])("returns nothing, at once, when the handler %s", async (_, handler, errors) => {
    const onError = vi.fn(fail);
    expect(observe(handler, onError)({}, {})).toBeUndefined();
    await Promise.resolve();
    expect(onError).toHaveBeenCalledTimes(errors);
  });

  test("covers every hook of a gateway, whatever the host passes", () => {
    const host = loadRecorder({ content: true });
    host.start();
    const hostile = new Proxy({}, { get: fail });
    for (const handler of host.hooks.values()) {
      for (const given of [undefined, null, 7, { runId: "r", messages: 1, tools: [null] }, hostile]) {
        expect(handler(given, given)).toBeUndefined();
      }
    }
    expect(host.warnings).toContain("spanwheel: could not record before_tool_call: broken");
  });

  test("no hook changes what it is given", () => {
    const host = loadRecorder({ content: true });
    for (const scenario of Object.keys(expected)) host.replay(deepFreeze(captured(scenario)));
    expect(host.warnings).toEqual([]);
  });
});

describe("registration", () => {
  test.each([
    ["its config", { enabled: false }, {}],
    ["SPANWHEEL_ENABLED", {}, { SPANWHEEL_ENABLED: "0" }],
    ["OTEL_SDK_DISABLED", {}, { OTEL_SDK_DISABLED: "true" }],
  ])("switched off by %s, it subscribes to nothing", (_, config, env) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const host = loadRecorder(config);
    expect(host.hooks.size).toBe(0);
    expect(host.registered).toEqual({ services: [], subscriptions: [], disposers: [] });
    expect(existsSync(host.spoolDir)).toBe(false);
  });

  test("hooks work though no service ever starts, and health shows the last hook and export", async () => {
    const endpoint = await startEndpoint();
    const host = loadRecorder({ endpoint: endpoint.url });
    expect(readHealth(host.spoolDir)).toMatchObject({ last_hook: null, last_export_at: null });

    for (const { hook, event, ctx } of captured("local-exec-exit-3")) await host.fire(hook, event, ctx);
    expect(endpoint.accepted.map(({ name }) => name)).toEqual([
      "chat base",
      "execute_tool exec",
      "chat base",
      "invoke_agent main",
    ]);
    await host.registered.disposers[0]();
    expect(readHealth(host.spoolDir)).toMatchObject({
      last_hook: { name: "llm_output" },
      last_export_at: expect.stringMatching(/^\d{4}-.*Z$/),
      spool: { spans: 0 },
    });
  });

  test("two copies of the module make one turn, and name a missing grant once", async () => {
    const first = loadRecorder({}, { granted: false });
    vi.resetModules();
    const plugin = (await import("../../../../src/agent/plugins/recorder/index.ts")).default;
    const second = loadRecorder({}, { granted: false, stateDir: first.stateDir, plugin });

    second.fire("model_call_started", { runId: "r", provider: "mock", model: "base" }, { sessionKey: "agent:main:x" });
    second.fire("model_call_ended", { runId: "r", outcome: "completed" });
    first.lifecycle("r", { phase: "end", stopReason: "stop", executionSettled: true });

    expect(await first.spans("invoke_agent")).toMatchObject([
      { name: "invoke_agent main", attributes: { "spanwheel.outcome": "ok" } },
    ]);
    expect([...first.warnings, ...second.warnings]).toEqual([
      expect.stringContaining(
        "openclaw config set plugins.entries.spanwheel-recorder.hooks.allowConversationAccess true",
      ),
    ]);
  });

  test("a reload with new settings takes effect in the copies loaded before it", async () => {
    const [before, after] = [await startEndpoint(), await startEndpoint()];
    const old = loadRecorder({ endpoint: before.url });
    const reloaded = loadRecorder({ endpoint: after.url }, { stateDir: old.stateDir });
    old.replay("plain");
    await reloaded.stop();
    expect([before.accepted.length, after.accepted.length]).toEqual([0, 2]);
  });
});

describe("global OpenTelemetry state", () => {
  test("none is set", async () => {
    const endpoint = await startEndpoint();
    const host = loadRecorder({ endpoint: endpoint.url });
    host.replay("exec-exit-0");
    await host.stop();
    expect(endpoint.accepted).toHaveLength(4);
    expect(Object.getOwnPropertySymbols(globalThis).map(String).join()).not.toContain("opentelemetry");
  });

  test("spans still arrive after start, stop and start, and another global provider gets none", async () => {
    const foreign = new InMemorySpanExporter();
    trace.setGlobalTracerProvider(
      new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter: foreign })] }),
    );
    onTestFinished(() => trace.disable());
    const endpoint = await startEndpoint();
    const host = loadRecorder({ endpoint: endpoint.url });

    for (const runId of ["first", "second"]) {
      host.start();
      host.replay(turnOf(runId, 0));
      await host.stop();
    }
    expect(endpoint.accepted.map(({ attributes }) => attributes.get("spanwheel.run.id"))).toEqual(["first", "second"]);
    expect(foreign.getFinishedSpans()).toEqual([]);
  });

  test("a cron run stays one trace though each hook comes in another active context", async () => {
    const unrelated = { traceId: "f".repeat(32), spanId: "f".repeat(16), traceFlags: 0 };
    const active = vi.spyOn(context, "active").mockReturnValue(trace.setSpanContext(context.active(), unrelated));
    onTestFinished(() => active.mockRestore());
    const endpoint = await startEndpoint();
    const host = loadRecorder({ endpoint: endpoint.url });
    const calls = captured("cron");
    const { runId, trace: hostTrace } = calls.find(({ hook }) => hook === "llm_input").ctx;
    const toolCall = { hook: "after_tool_call", event: { runId, toolName: "exec", toolCallId: "c" }, ctx: {} };

    host.replay(
      calls.toSpliced(
        calls.findIndex(({ hook }) => hook === "agent_end"),
        0,
        toolCall,
      ),
    );
    await host.stop();
    const turn = endpoint.accepted.at(-1)!;
    expect(turn.attributes.get("spanwheel.kind")).toBe("cron");
    expect(endpoint.accepted.map(({ name, traceId, parentSpanId }) => [name, traceId, parentSpanId])).toEqual([
      ["chat base", hostTrace.traceId, turn.spanId],
      ["execute_tool exec", hostTrace.traceId, turn.spanId],
      ["invoke_agent main", hostTrace.traceId, null],
    ]);
  });
});
