import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readHealth } from "../../../../src/model/spool/health.ts";
import { freePort } from "../../../support/ports.ts";
import { startTestService, type TestService } from "../../../support/service.ts";
import { CODE_MODE, callsOf } from "./support/code-mode.ts";
import { captured, expected, loadRecorder, turnOf } from "./support/host.ts";

// The captures' trace ids are fixed, so each scenario is played once into each of two services.
const services = new Map<boolean, TestService>();
const played = new Set<string>();

beforeAll(async () => {
  for (const content of [true, false]) services.set(content, await startTestService());
});
afterAll(() => Promise.all([...services.values()].map((service) => service.close())));

async function play(scenario: string, content: boolean, endpoint: string) {
  const host = loadRecorder({ endpoint, agent: scenario, environment: "staging", content });
  host.start();
  for (const call of captured(scenario)) {
    // Lists order turns by the millisecond.
    if (call.hook === "before_model_resolve") await sleep(2);
    host.replay([call]);
  }
  await host.stop();
  // A stop waits only briefly for delivery, which a busy machine can outlast.
  await expect.poll(() => readHealth(host.spoolDir).spool.spans).toBe(0);
  expect(host.warnings).toEqual([]);
}

/** A scenario's turns, after it went through the plugin and the exporter into the service. */
async function replay(scenario: string, content = true) {
  const spanwheel = services.get(content)!;
  if (!played.has(scenario + content)) await play(scenario, content, spanwheel.url);
  played.add(scenario + content);
  await spanwheel.settled();
  return { spanwheel, turns: await spanwheel.trajectories(`agent=${scenario}`) };
}

describe.each([true, false])("with content %s, the outcomes are as expected", (content) => {
  test.each(Object.keys(expected))("in %s", async (scenario) => {
    const { turn, toolCalls } = expected[scenario];
    const { spanwheel, turns } = await replay(scenario, content);
    const runs = new Set(
      captured(scenario).flatMap(({ hook, ctx }) => (hook === "before_model_resolve" ? ctx.runId : [])),
    );

    // A sub-agent's run is part of the turn that spawned it.
    expect(turns.map(({ outcome }) => outcome)).toEqual(Array(runs.size - Number(scenario === "subagent")).fill(turn));
    expect(
      turns
        .flatMap(({ tool_calls }) => tool_calls.map((call) => `${call.call_id} ${call.name} ${call.outcome}`))
        .sort(),
    ).toEqual(
      toolCalls
        .filter(({ wrapper }) => !wrapper)
        .map((call) => `${call.toolCallId} ${call.toolName} ${call.outcome}`)
        .sort(),
    );
    for (const { complete, agent, environment, trace_id } of turns) {
      expect({ complete, agent, environment }).toEqual({ complete: true, agent: scenario, environment: "staging" });
      if (content) continue;
      const stored = JSON.stringify(await spanwheel.get(`/v1/traces/${trace_id}`));
      expect(stored).not.toMatch(
        /SCN:|answer from|<host|<description>|echo |notes\.txt|scripted failure|\/home\/user|not found/,
      );
    }
  });
});

describe.each([true, false])("with content %s, in Code Mode", (content) => {
  test.each(Object.entries(CODE_MODE))(
    "%s has each inner call, and a script's own failure",
    async (name, { calls }) => {
      const { spanwheel, turns } = await replay(name, content);
      expect(turns.map(callsOf)).toEqual([calls.toSorted()]);
      const stored = JSON.stringify(await spanwheel.get(`/v1/traces/${turns[0].trace_id}`));
      expect(/missing\.txt|await|return|not defined/.test(stored)).toBe(content);
    },
  );
});

test("a call that a resumed script makes is what the model's `wait` asked for", async () => {
  const [{ model_calls, tool_calls }] = (await replay("code-mode-wait")).turns;
  expect(model_calls[2].tool_call_ids).toEqual([tool_calls.at(-1).call_id]);
});

describe.each([true, false])("with content %s, a result", (content) => {
  const said = (text: string, details = {}) => ({ result: { content: [{ type: "text", text }], details } });
  const record = { id: "pay_1", status: "failed", amount: 20, note: "private" };
  const CALLS = [
    ["book", said("Error: private is sold out"), "failed error_text"],
    ["run_python", said('Traceback (most recent call last):\n  File "private"\nKeyError: 1'), "failed error_text"],
    ["book", said("Booked private without an error"), "unknown none"],
    ["book", said("Error: private", { status: "ok" }), "ok result_status"],
    ["book", { ...said("Error: private"), error: "private" }, "failed error_field"],
    ["exec", said("Error: private", { exitCode: 0 }), "ok exit_code"],
    [
      "read",
      { ...said("Error: private.txt is empty", { kind: "text" }), params: { path: "private.txt" } },
      "ok result_shape",
    ],
    ["get_payment", { ...said(JSON.stringify(record), record), error: "failed" }, "unknown none"],
    ["charge", { ...said(JSON.stringify(record), record), error: "failed" }, "failed result_status"],
  ] as const;

  test("is judged by its text where nothing else speaks, and a fetched record is data", async () => {
    const spanwheel = services.get(content)!;
    const host = loadRecorder({ endpoint: spanwheel.url, agent: "texts", content });
    const [start, end] = turnOf("texts", 0);
    const calls = CALLS.map(([toolName, event], index) => ({
      hook: "after_tool_call",
      event: { toolName, toolCallId: `call-${index}`, ...event },
      ctx: start.ctx,
    }));
    host.replay([start, ...calls, end]);
    await host.stop();
    await expect.poll(() => spanwheel.trajectories("agent=texts")).toMatchObject([{ complete: true }]);
    const [{ tool_calls, trace_id }] = await spanwheel.trajectories("agent=texts");
    expect(tool_calls.map(({ outcome, evidence }) => `${outcome} ${evidence}`)).toEqual(CALLS.map((call) => call[2]));
    expect(JSON.stringify(await spanwheel.get(`/v1/traces/${trace_id}`)).includes("private")).toBe(content);
  });
});

describe("what a turn records", () => {
  test("exit 3, in full", async () => {
    const [turn] = (await replay("exec-exit-3")).turns;
    expect(turn).toMatchObject({
      trace_id: "eb4bdda08d6aaaefd8d08ea74d7d3142",
      conversation_id: "agent:main:t-exec-exit-3",
      run_id: "chatcmpl_d468e29b-316c-46ae-8a6b-c6c8cf7e773d",
      harness_agent: "main",
      kind: "user",
      entry_path: "http",
      provider: "mock",
      model: "base",
      input: "SCN:exec-exit-3 go",
      output: "answer from A",
      system_prompt: "<host system prompt>",
      prompt_hash: expect.stringMatching(/^v1:/),
      usage: { input_tokens: 201, output_tokens: 20 },
      model_calls: [{ usage: { input_tokens: 100 } }, { usage: { input_tokens: 101 }, output: "answer from A" }],
      tool_calls: [
        { arguments: { command: "echo partial; exit 3" }, result: { details: { exitCode: 3 } }, evidence: "exit_code" },
      ],
    });
    expect([turn.tools.length, turn.tool_definitions.length]).toEqual([52, 52]);
  });

  test("with content off, the exit code, tokens, tools and prompt hash remain", async () => {
    expect((await replay("exec-exit-3", false)).turns).toMatchObject([
      {
        input: null,
        output: null,
        prompt_hash: expect.stringMatching(/^v1:/),
        tools: expect.arrayContaining(["exec"]),
        usage: { input_tokens: 201 },
        tool_calls: [{ arguments: null, result: null, exit_code: 3, error: "exit code 3" }],
      },
    ]);
  });

  test.each([
    [
      "model-retry",
      [
        {
          input: "SCN:model-retry go",
          attempts: 3,
          model_calls: [{ outcome: "failed" }, { outcome: "failed" }, { outcome: "ok" }],
        },
      ],
    ],
    ["model-fallback", [{ model: "spare", attempts: 2, model_calls: [{ model: "tuned" }, { model: "spare" }] }]],
    ["model-400", [{ evidence: "model_error", error: "400 scripted failure", usage: null }]],
    ["run-blocked", [{ evidence: "blocked", input: "BLOCKRUN hi", output: null }]],
    ["prepend-context", [{ input: "LEARN first question" }, { input: "second question" }]],
    ["chat-send", [{ user_id: null, channel: "webchat", entry_path: "chat:webchat" }]],
    ["local-exec-exit-3", [{ entry_path: "cli" }]],
    ["second-agent", [{ harness_agent: "second" }]],
    ["cron", [{ kind: "cron" }]],
    ["heartbeat", [{ kind: "heartbeat", input: null }]],
    ["background-exit-wakes-session", [{ kind: "rollout" }, { kind: "rollout" }]],
    ["rollout-rpc-traceparent", [{ trace_id: "1".repeat(32) }]],
    [
      "subagent",
      [
        {
          kind: "user",
          sub_agents: [{ input: "SCN:exec-exit-0 child task", outcome: "ok" }],
          tool_calls: [{ sub_agent: null }, { sub_agent: expect.any(String) }],
        },
        { kind: "subagent", conversation_id: "agent:main:t-subagent.2", input: null },
      ],
    ],
  ])("%s", async (scenario, turns) => {
    expect((await replay(scenario)).turns).toMatchObject(turns);
  });
});

test("a turn that overflows the spool during an outage arrives marked incomplete, with its drops counted", async () => {
  const port = await freePort();
  const host = loadRecorder({ endpoint: `http://127.0.0.1:${port}`, content: true, spoolMaxMb: 1 });
  host.start();
  host.replay(turnOf("long", 5000, () => randomBytes(400).toString("hex")));
  await expect.poll(() => readHealth(host.spoolDir).dropped_spans).toBeGreaterThan(0);
  const { dropped_spans, spool } = readHealth(host.spoolDir);
  expect(spool.bytes).toBeLessThanOrEqual(2 ** 20);
  expect(host.warnings).toContain(`spanwheel: dropped ${dropped_spans} span(s) because the spool is full`);

  const spanwheel = await startTestService({ port });
  onTestFinished(() => spanwheel.close());
  await expect.poll(() => readHealth(host.spoolDir).spool.spans).toBe(0);
  await spanwheel.settled();
  const [turn] = await spanwheel.trajectories();
  expect([turn.complete, turn.outcome, turn.tool_calls.length]).toEqual([false, "ok", 5000 - dropped_spans]);
});
