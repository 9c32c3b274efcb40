import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startTestService, type TestService } from "../../../support/service.ts";
import { spansIn } from "../../../support/spans.ts";
import { loadPlugin, type Plugin } from "./host.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

async function record(play: (plugin: Plugin) => void, content = true) {
  const agent = randomUUID();
  const plugin = await loadPlugin({ endpoint: service.url, agent, content });
  play(plugin);
  await plugin.dispose();
  await service.settled();
  return service.trajectories(`agent=${agent}`);
}

const CHILD = { origin: "subagent", parentSession: "parent" };
const flagged = (code: string) => ({ isError: true, error: { message: "it went wrong", info: { code } } });

test.each([
  ["bash", { value: { kind: "foreground", exitCode: null, signal: "SIGKILL" } }, "failed", "error_type"],
  ["bash", { value: { kind: "foreground", exitCode: null, signal: "SIGTERM", aborted: true } }, "unknown", "aborted"],
  ["bash", { value: '{"exitCode":0}' }, "unknown", "none"],
  ["bash", flagged("ABORTED"), "unknown", "aborted"],
  ["web_fetch", flagged("TOOL_TIMEOUT"), "failed", "timed_out"],
  ["web_fetch", { value: { statusCode: 404 } }, "failed", "http_status"],
  ["read", { value: { lines: [{ text: '{"error":"in the file"}' }] } }, "ok", "result_shape"],
  ["subagent", { value: { kind: "continuable", subagentId: "child" } }, "unknown", "still_running"],
  ["mcp__shop__pay", { value: { content: [], structuredContent: { success: false } } }, "failed", "success_flag"],
  ["mcp__shop__pay", { value: { content: [{ type: "text", text: "Error: declined" }] } }, "failed", "error_text"],
  ["pay", { value: "Error: declined" }, "failed", "error_text"],
  ["pay", { value: {}, content: [{ type: "text", text: "Error: declined" }] }, "failed", "error_text"],
  ["bash", { value: { exitCode: 0 }, content: [{ type: "text", text: "Error: declined" }] }, "ok", "exit_code"],
  ["get_payment", { value: { id: "pay_1", status: "failed", note: "declined" } }, "unknown", "none"],
])("%s returning %j is %s by %s", async (name, result, outcome, evidence) => {
  for (const content of [true, false]) {
    const [turn] = await record(({ session }) => {
      const main = session("main");
      main.begin("go");
      main.call("c1", name);
      main.result("c1", result);
    }, content);
    expect(turn.tool_calls).toMatchObject([{ name, outcome, evidence }]);
    if (!content) expect(JSON.stringify(await service.get(`/v1/traces/${turn.trace_id}`))).not.toContain("declined");
  }
});

test.each([
  [{ kind: "aborted" }, "unknown", "aborted"],
  [{ kind: "blocked" }, "failed", "blocked"],
  [{ kind: "max-tokens" }, "unknown", "cut_off"],
  [{ kind: "completed" }, "unknown", "none"],
  [{ kind: "error", error: { code: "UNKNOWN", message: "no adapter" } }, "failed", "run_error"],
])("a turn that ends %j without an answer is %s by %s", async (reason, outcome, evidence) => {
  const turns = await record(({ session }) => {
    const main = session("main");
    main.begin("go");
    main.log("turn/end", { reason });
  });
  expect(turns).toMatchObject([{ outcome, evidence }]);
});

test("parallel sub-agents hang under the calls that gave them their prompts", async () => {
  const [turn] = await record(({ session }) => {
    const parent = session("parent");
    parent.begin("go");
    for (const prompt of ["north", "south"]) parent.call(prompt, "subagent", { prompt });
    for (const prompt of ["south", "north"]) {
      const child = session(prompt, CHILD);
      child.begin(prompt);
      child.answer("done");
    }
  });
  const spans = spansIn(await service.get(`/v1/traces/${turn.trace_id}`));
  const callAbove = ({ span_id }) => {
    const { parentSpanId } = spans.find(({ spanId }) => spanId === span_id);
    return turn.tool_calls.find((call) => call.span_id === parentSpanId).call_id;
  };
  expect(turn.sub_agents.map(callAbove)).toEqual(["south", "north"]);
});

test("a sub-agent that outlasts its parent's turn stays in it; one woken later, or a fork, is a turn of its own", async () => {
  const turns = await record(({ session }) => {
    const parent = session("parent");
    parent.begin("go");
    const child = session("child", CHILD);
    parent.answer("started");
    for (const speaker of [child, child, session("fork", { parentSession: "parent" })]) {
      speaker.begin("work");
      speaker.answer("done");
    }
  });
  expect(turns.map((turn) => [turn.conversation_id, turn.kind, turn.sub_agents.length]).sort()).toEqual([
    ["child", "subagent", 0],
    ["fork", "user", 0],
    ["parent", "user", 1],
  ]);
});

test("later turns keep the header, a reminder is cron, and an idle turn is left out", async () => {
  const turns = await record(({ session }) => {
    const main = session("main");
    main.begin("first");
    main.log("request/header", { header: { config: { model: "m" }, system: "Be brief." } });
    main.answer("one");
    main.log("turn/start");
    main.log("turn/end", { reason: { kind: "completed" } });
    main.begin("water the plants", { kind: "plugin", plugin: "schedule" });
    main.answer("two");
  });
  expect(turns.sort((a, b) => a.kind.localeCompare(b.kind))).toMatchObject([
    { kind: "cron", input: "water the plants", model: "m", system_prompt: "Be brief." },
    { kind: "user", input: "first", model: "m" },
  ]);
});

test("calls that share an id, and one cancelled before it ran, are each counted once", async () => {
  const [turn] = await record(({ session }) => {
    const main = session("main");
    main.begin("go");
    for (const id of ["same", "same", "skipped"]) main.call(id, "bash");
    for (const exitCode of [0, 2]) main.result("same", { value: { exitCode } });
    const message = { content: [{ toolCallId: "skipped", isError: true }] };
    // Compaction logs a pruned result again.
    for (const _ of [1, 2]) main.log("tool/result", { message, error: { code: "ABORTED_BEFORE_DISPATCH" } });
  });
  expect(turn.tool_calls.map(({ outcome }) => outcome)).toEqual(["ok", "failed", "unknown"]);
});

test("a compaction's tokens count, and its summary is not the answer", async () => {
  const [turn] = await record(({ session }) => {
    const main = session("main");
    main.log("turn/start");
    main.log("compaction/start");
    main.log("compaction/summary", {
      llmStreamCall: true,
      model: "small",
      usage: { inputTokens: 900, outputTokens: 50 },
    });
    main.answer("done");
  });
  expect(turn).toMatchObject({ output: "done", usage: { input_tokens: 900 }, model_calls: [{ model: "small" }, {}] });
});

test("a recorder loaded in the middle of a turn records the rest of it", async () => {
  const turns = await record(({ emit }) => {
    const host = { id: "main", requestHeader: () => ({ config: { model: "m" } }) };
    emit("session/event", host, { type: "step/start", data: {} });
    emit("session/disposed", host);
  });
  expect(turns).toMatchObject([{ model: "m", outcome: "unknown", evidence: "cut_off" }]);
});

test("it listens to notifications only, returns nothing, and warns once about an event that it cannot read", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { listeners, emit } = await loadPlugin({});
  expect([...listeners.keys()]).toEqual(["session/created", "session/event", "session/disposed", "tools/result"]);
  for (const event of [...listeners.keys(), ...listeners.keys()]) expect(emit(event, null, null)).toBeUndefined();
  expect(warn).toHaveBeenCalledTimes(listeners.size);
});

test("switched off, it subscribes to nothing", async () => {
  expect((await loadPlugin({ enabled: false })).listeners.size).toBe(0);
});

test("all that a rollout sets off is of kind rollout, and only its first turn has the run id", async () => {
  const turns = await record(({ session }) => {
    const task = session("rollout-run_1");
    task.begin("task");
    const child = session("child", { origin: "subagent", parentSession: "rollout-run_1" });
    child.begin("nested");
    child.answer("done");
    task.answer("done");
    task.begin("reminder", { kind: "plugin", plugin: "schedule" });
    task.answer("done");
    child.begin("late");
    child.answer("done");
  });
  expect(Object.fromEntries(turns.map(({ input, kind, run_id }) => [input, [kind, run_id]]))).toEqual({
    task: ["rollout", "run_1"],
    reminder: ["rollout", null],
    late: ["rollout", null],
  });
});
