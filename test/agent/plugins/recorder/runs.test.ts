import { describe, expect, onTestFinished, test, vi } from "vitest";
import { captured, loadRecorder, turnOf } from "./support/host.ts";

const verdictOf = ({ attributes }) => `${attributes["spanwheel.outcome"]} ${attributes["spanwheel.outcome.evidence"]}`;
const runIdOf = (calls) => calls.find(({ hook }) => hook === "before_model_resolve").ctx.runId;
const upTo = (calls, hook: string) =>
  calls.slice(
    0,
    calls.findIndex((call) => call.hook === hook),
  );

function useFakeTime() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  return (minutes: number) => vi.advanceTimersByTime(minutes * 60_000);
}

describe("the end of a turn", () => {
  test("retries go out as one span, once, where the host marks the run's end", async () => {
    const pass = useFakeTime();
    const host = loadRecorder();
    const calls = captured("model-retry");
    for (const call of calls) {
      if (call.hook === "agent_end") host.lifecycle(runIdOf(calls), { phase: "finishing" });
      host.replay([call]);
      pass(0.1);
    }
    host.lifecycle(runIdOf(calls), { phase: "end", stopReason: "stop", executionSettled: true });
    pass(120);
    const turns = host.spooled().filter(({ name }) => name === "invoke_agent main");
    expect(turns.map(verdictOf)).toEqual(["ok answer"]);
    expect(turns[0].attributes["spanwheel.attempts"]).toBe(3);
  });

  test("without that mark, each attempt sends a later copy under one id", () => {
    const pass = useFakeTime();
    const host = loadRecorder();
    for (const call of captured("model-retry")) {
      host.replay([call]);
      pass(0.1);
    }
    const turns = host.spooled().filter(({ name }) => name === "invoke_agent main");
    expect(new Set(turns.map(({ spanId }) => spanId)).size).toBe(1);
    expect(turns.sort((a, b) => a.end - b.end).map(verdictOf)).toEqual([
      "failed model_error",
      "failed model_error",
      "ok answer",
    ]);
  });

  test.each([
    ["an unknown model", "model-unresolvable", { phase: "error", error: "Unknown model" }, "failed never_started"],
    ["an error after an answer", "plain", { phase: "error", error: "lost" }, "failed run_error"],
    ["a provider error", "model-400", { phase: "error", error: "rejected" }, "failed model_error"],
    ["a timeout", "abort-tool", { phase: "end", aborted: true, stopReason: "timeout" }, "failed timed_out"],
    ["an abort", "abort-tool", { phase: "error", aborted: true }, "unknown aborted"],
  ])("the host's last word counts after %s", async (_, scenario, data, verdict) => {
    const host = loadRecorder();
    host.start();
    host.replay(scenario);
    host.lifecycle(runIdOf(captured(scenario)), { ...data, executionSettled: true });
    expect((await host.spans("invoke_agent")).map(verdictOf)).toEqual([verdict]);
  });

  test("a run that falls silent is reported without a shutdown", () => {
    const pass = useFakeTime();
    const host = loadRecorder();
    host.replay("model-unresolvable");
    host.replay(upTo(captured("exec-exit-0"), "after_tool_call"));
    pass(6);
    expect(host.spooled().map(verdictOf)).toEqual(["ok stated", "failed never_started"]);
    pass(55);
    expect(
      host
        .spooled()
        .slice(2)
        .map((span) => [span.name, verdictOf(span)]),
    ).toEqual([
      ["execute_tool exec", "unknown cut_off"],
      ["invoke_agent main", "unknown cut_off"],
    ]);
  });

  test("a call that was given up as cut off is corrected when its end does come", async () => {
    const host = loadRecorder();
    const calls = captured("exec-exit-3");
    const before = upTo(calls, "after_tool_call");
    host.replay(before);
    await host.stop();
    host.replay(calls.slice(before.length));
    const [givenUp, corrected] = await host.spans("execute_tool");
    expect([givenUp, corrected].map(verdictOf)).toEqual(["unknown cut_off", "failed exit_code"]);
    expect(corrected.spanId).toBe(givenUp.spanId);
    expect(corrected.end).toBeGreaterThan(givenUp.end);
  });

  test("finished calls reach the disk, with their tokens, while the turn goes on", async () => {
    const host = loadRecorder();
    host.replay(upTo(captured("exec-exit-3"), "agent_end"));
    await expect
      .poll(() => host.spooled().map(({ name, attributes }) => [name, attributes["gen_ai.usage.input_tokens"]]))
      .toEqual([
        ["chat base", 100],
        ["execute_tool exec", undefined],
        ["chat base", 101],
      ]);
  });

  test("a runner that shows no model calls gets the attempt's tokens on the turn", async () => {
    const host = loadRecorder();
    host.start();
    host.replay(captured("exec-exit-3").filter(({ hook }) => !hook.startsWith("model_call")));
    expect(await host.spans("invoke_agent")).toMatchObject([{ attributes: { "gen_ai.usage.input_tokens": 201 } }]);
  });

  test("an attempt's cached tokens are kept as parts of its input", async () => {
    const host = loadRecorder();
    host.start();
    const calls = captured("exec-exit-3").filter(({ hook }) => !hook.startsWith("model_call"));
    const usage = { input: 5, cacheRead: 20, cacheWrite: 7, output: 3 };
    host.replay(
      calls.map((call) => (call.hook === "llm_output" ? { ...call, event: { ...call.event, usage } } : call)),
    );
    expect((await host.spans("invoke_agent"))[0].attributes).toMatchObject({
      "gen_ai.usage.input_tokens": 32,
      "gen_ai.usage.cache_read.input_tokens": 20,
      "gen_ai.usage.cache_creation.input_tokens": 7,
    });
  });
});

describe("who asked", () => {
  async function turnWith(...contexts: object[]) {
    const host = loadRecorder({ content: true });
    host.start();
    for (const { prompt, ...ctx } of contexts) host.fire("before_model_resolve", { prompt }, { runId: "r", ...ctx });
    return (await host.spans("invoke_agent"))[0].attributes;
  }

  test.each([
    [[{ taskId: "Ticket 9" }, { task_id: "Ticket 9" }], "Ticket 9"],
    [[{ sessionKey: "agent:main:support:task=ticket-9" }], "ticket-9"],
    [[{ taskId: "a" }, { taskId: "b" }, { taskId: "a" }], undefined],
    [[{ sessionKey: "agent:main:x:task=a", taskId: "b" }], undefined],
    [[{ taskId: " padded" }], undefined],
    [[{ taskId: "line\nbreak" }], undefined],
    [[{ taskId: "x".repeat(256) }], undefined],
    [[{ taskId: 9 }], undefined],
  ])("the task id of %j is %s", async (contexts, id) => {
    expect((await turnWith(...contexts))["spanwheel.task.id"]).toBe(id);
  });

  test("a chat sender is the user, and the host's notes about the message are not input", async () => {
    const prompt =
      '[Fri 2026-12-25 16:40 UTC] Conversation info: ⟦openclaw:ctx⟧\n```json\n{"sender": "Ann"}\n\n```\n\nShip it\n\nplease\n\nContext: ⟦openclaw:ctx⟧\ntopic';
    expect(await turnWith({ senderId: "4711", channel: "telegram", prompt })).toMatchObject({
      "user.id": "4711",
      "spanwheel.entry_path": "chat:telegram",
      "gen_ai.input.messages": JSON.stringify([
        { role: "user", parts: [{ type: "text", content: "Ship it\n\nplease" }] },
      ]),
    });
  });
});

describe("tool calls", () => {
  async function record(...events: object[]) {
    const host = loadRecorder({ content: true });
    for (const { hook = "after_tool_call", ctx, ...event } of events) host.fire(hook, { runId: "r", ...event }, ctx);
    return host.spans("execute_tool");
  }
  const returned = (details: unknown) => ({ content: [], details });

  test.each([
    ["ls", { content: "(empty directory)" }, "ok result_shape"],
    ["edit", { changed: true }, "ok result_shape"],
    ["apply_patch", { summary: { added: ["a"] } }, "ok result_shape"],
    ["tool_search", [{ id: "web_fetch" }], "ok result_shape"],
    ["process", { status: "completed", sessions: [] }, "ok result_shape"],
    ["process", { status: "running" }, "unknown still_running"],
    ["read", { kind: "not_found", status: "not_found" }, "unknown none"],
    ["a_plugins_tool", { changed: true, kind: "text" }, "unknown none"],
    ["web_fetch", { status: 404 }, "failed http_status"],
    ["exec", { status: "approval-pending" }, "unknown still_running"],
    ["exec", { status: "approval-unavailable" }, "failed blocked"],
  ])("%s returning %j is %s", async (toolName, details, verdict) => {
    expect((await record({ toolName, result: returned(details) })).map(verdictOf)).toEqual([verdict]);
  });

  test("a command killed because the turn was cancelled is unknown", async () => {
    const spans = await record(
      { hook: "before_tool_call", toolName: "exec", toolCallId: "c", ctx: { abortSignal: AbortSignal.abort() } },
      {
        toolName: "exec",
        toolCallId: "c",
        error: "failed",
        result: returned({ status: "failed", failureKind: "signal" }),
      },
    );
    expect(spans.map(verdictOf)).toEqual(["unknown aborted"]);
  });

  test("a wrapper counts only for a failure of its own, also when the host rewrites its id", async () => {
    const spans = await record(
      { hook: "before_tool_call", toolName: "tool_search_code", toolCallId: "call|1" },
      { toolName: "exec", toolCallId: "tool_search_code:call_1:exec:1", result: returned({ exitCode: 0 }) },
      { toolName: "tool_search_code", toolCallId: "call|1", error: "x is not defined" },
    );
    expect(
      spans.map((span) => [span.name, verdictOf(span), span.attributes["spanwheel.tool.wrapper_call_id"]]),
    ).toEqual([
      ["execute_tool exec", "ok exit_code", "call|1"],
      ["execute_tool tool_search_code", "failed error_field", undefined],
    ]);
  });

  test("what the host changes after the hook is not recorded", async () => {
    const host = loadRecorder({ content: true });
    const calls = turnOf("r", 1, () => "before");
    host.start();
    host.replay(calls);
    calls[1].event.result.content[0].text = "after";
    expect((await host.spans("execute_tool"))[0].attributes["gen_ai.tool.call.result"]).toContain("before");
  });
});
