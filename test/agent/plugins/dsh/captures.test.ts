import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { spanwheelJson } from "../../../support/cli.ts";
import { startTestService, type TestService } from "../../../support/service.ts";
import { loadPlugin, replay } from "./host.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

async function turnsOf(capture: string, content = true) {
  const agent = randomUUID();
  const plugin = await loadPlugin({ endpoint: service.url, agent, content });
  replay(plugin, capture);
  await plugin.dispose();
  await service.settled();
  return service.trajectories(`agent=${agent}`);
}

test.each([true, false])("every tool outcome reads back, with content %s", async (content) => {
  const [turn, ...others] = await turnsOf("tool-outcomes", content);
  expect(others).toEqual([]);
  expect(turn.tool_calls.map((call) => [call.name, call.outcome, call.evidence, call.exit_code])).toEqual([
    ["bash", "ok", "exit_code", 0],
    ["bash", "failed", "exit_code", 3],
    ["read", "failed", "error_flag", null],
    ["bash", "failed", "exit_code", 1],
    ["no_such_tool", "failed", "error_flag", null],
    ["bash", "failed", "error_flag", null],
    ["bash", "failed", "timed_out", null],
    ["bash", "unknown", "still_running", null],
  ]);
  expect(turn).toMatchObject({
    complete: true,
    outcome: "ok",
    kind: "user",
    conversation_id: "session-23d7715d-883d-4c62-b43e-744252cadf6f",
    provider: "local",
    model: "scripted-1",
    prompt_hash: expect.stringMatching(/^v1:/),
    input: content ? "dsh-main" : null,
  });
  expect(turn.model_calls.map(({ outcome }) => outcome)).toEqual(Array(9).fill("ok"));
  expect(turn.tools).toHaveLength(24);
  expect(turn.duration_ms).toBeCloseTo(3484, -2);
});

test("content is sent only when it is on", async () => {
  const [[on], [off]] = [await turnsOf("tool-outcomes"), await turnsOf("tool-outcomes", false)];
  expect(on.tool_calls[1]).toMatchObject({
    call_id: "call_121_0",
    arguments: { command: "echo oops >&2; exit 3" },
    result: { content: [{ type: "text", text: "[stderr]\noops\n[exit code: 3]" }] },
  });
  expect([on.tool_calls[2].error, off.tool_calls[2].error]).toEqual([
    'cannot read "/home/user/project/missing.txt": not found',
    "FS_NOT_FOUND",
  ]);
  const stored = await service.get(`/v1/traces/${off.trace_id}`);
  expect(JSON.stringify(stored)).not.toMatch(/oops|missing\.txt|dsh-main|omitted|hello/);
  expect(stored.resourceSpans[0].resource.attributes).toContainEqual({
    key: "spanwheel.recorder",
    value: { stringValue: "dsh" },
  });
});

test("a sub-agent is part of its parent's turn, and cached tokens count as input", async () => {
  const turns = await turnsOf("subagent");
  const child = turns[0].sub_agents[0].span_id;
  expect(turns).toMatchObject([
    {
      input: "dsh-sub",
      output: "Parent done.",
      usage: { input_tokens: 2 * (151 + 185), output_tokens: 2 * (11 + 23) },
      sub_agents: [{ input: "dsh-child task", output: "Child done.", outcome: "ok" }],
      model_calls: [{ sub_agent: null }, { sub_agent: child }, { sub_agent: child }, { sub_agent: null }],
      tool_calls: [
        { name: "subagent", outcome: "ok", sub_agent: null },
        { name: "bash", outcome: "ok", sub_agent: child },
      ],
    },
  ]);
});

test("a model error fails the call and the turn", async () => {
  const failure = { outcome: "failed", evidence: "model_error", error: expect.stringContaining("scripted refusal") };
  expect(await turnsOf("model-error")).toMatchObject([
    { ...failure, output: null, usage: null, model_calls: [{ ...failure, model: "scripted-1" }] },
  ]);
});

test("SIGTERM during a tool leaves the tool and the turn unknown", async () => {
  const cutOff = { outcome: "unknown", evidence: "cut_off" };
  expect(await turnsOf("sigterm")).toMatchObject([
    { ...cutOff, model_calls: [{ outcome: "ok" }], tool_calls: [{ name: "bash", ...cutOff }] },
  ]);
});

test("sessions that run side by side stay apart, each with the model that a plugin chose", async () => {
  expect(await turnsOf("seams")).toMatchObject([
    { conversation_id: "session-from-plugin", output: "Follow-up done.", model: "scripted-2", tool_calls: [] },
    { input: "dsh-child", output: "Child done.", model: "scripted-2", tool_calls: [{ name: "bash", outcome: "ok" }] },
  ]);
});

test("a turn is on disk before disposal first waits, and `report` reads it there", async () => {
  const plugin = await loadPlugin({});
  replay(plugin, "slow-dispose");
  void plugin.dispose();
  const { turns } = await spanwheelJson(["report", "--spool", plugin.spoolDir]);
  expect(turns).toMatchObject({ ok: 1, failed: 0, unknown: 0 });
});
