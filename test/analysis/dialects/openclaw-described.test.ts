// The current diagnostics-otel plugin was never run. These spans are built from its documentation and source.
import { describe, expect, test } from "vitest";
import { deriveTurns } from "../../../src/analysis/index.ts";
import { decoded, derive, ERROR, messages, result, trace, usage } from "../../support/spans.ts";
import { outcomesOf } from "./captures.ts";

const { span, agent, tool: recordedTool } = trace();
const COMPLETED = { "openclaw.outcome": "completed" };
const at = (start: number, duration: number, fields = {}) => ({ start, duration, ...fields });

const message = (values = COMPLETED) => span(1, null, "openclaw.message.processed", values, at(0, 10_000));
/** A harness span `id` and its run, `id + 1`. */
const attempt = (id = 2, start = 1, values = {}, parent: number | null = 1) => [
  span(id, parent, "openclaw.harness.run", COMPLETED, at(start, 1000)),
  span(id + 1, id, "openclaw.run", { ...COMPLETED, ...values }, at(start, 1000)),
];
const model = (id: number, values = {}, fields = {}, run = 3) =>
  span(id, run, "openclaw.model.call", { "gen_ai.operation.name": "chat", ...values }, fields);
const tool = (id: number, name: string, values = {}, fields = {}) =>
  span(
    id,
    3,
    "openclaw.tool.execution",
    { "openclaw.toolName": name, "gen_ai.tool.call.id": `c${id}`, ...values },
    fields,
  );
const exec = (id: number, code: number | undefined, fields, values = {}) =>
  span(id, 2, "openclaw.exec", { ...COMPLETED, "openclaw.exec.exit_code": code, ...values }, fields);
const usageSpan = (parent = 2) =>
  span(90, parent, "openclaw.model.usage", {
    "gen_ai.operation.name": "chat",
    "openclaw.agent": "ops",
    ...usage(30, 3),
  });
const history = (...list: object[]) => ({ "openclaw.content.input_messages": JSON.stringify(list) });
const details = (fields: object) => result({ content: [{ type: "text", text: "…" }], details: fields });

function turnWith(...spans: object[]) {
  const turns = derive([message(), ...attempt(), ...spans]);
  expect(turns).toHaveLength(1);
  return turns[0];
}

describe("with content", () => {
  test("the input is the user's own text, and an exec result's exit code decides", () => {
    const turn = turnWith(
      model(
        10,
        history(
          { role: "user", content: [{ type: "text", text: "[Fri 2026-12-25 16:48 UTC] Build it" }] },
          { role: "user", content: "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\n…" },
        ),
      ),
      tool(20, "exec", details({ status: "completed", exitCode: 0 })),
      tool(30, "exec", details({ status: "completed", exitCode: 3 })),
      tool(40, "exec", details({ status: "running" })),
      tool(50, "exec", details({ status: "failed" })),
      model(60, { "gen_ai.output.messages": messages("assistant", "Done") }),
    );
    expect(turn).toMatchObject({ input: "Build it", output: "Done", outcome: "ok" });
    expect(outcomesOf(turn)).toEqual(["exec ok", "exec failed", "exec unknown", "exec failed"]);
  });

  test("a call that left no span is recovered from the next call's history, and an earlier turn's is not", () => {
    const round = (id: string, isError: boolean) => [
      { role: "assistant", content: [{ type: "toolCall", id, name: "no_such_tool", arguments: { a: 1 } }] },
      { role: "toolResult", toolCallId: id, isError, content: [{ type: "text", text: "Tool not found" }] },
    ];
    const before = [...round("old", true), { role: "user", content: "Again" }];
    const turn = turnWith(model(10, history(...before)), model(30, history(...before, ...round("new", true))));
    expect(turn.tool_calls).toMatchObject([
      { call_id: "new", arguments: { a: 1 }, outcome: "failed", error: "Tool not found", span_id: null },
    ]);
  });

  test("a history cut to its first 200 messages gives no input, rather than an old one", () => {
    const kept = Array(200).fill({ role: "user", content: "An old question" });
    const values = {
      "gen_ai.input.messages": JSON.stringify(kept),
      "openclaw.model_call.prompt.input_messages_count": 230,
    };
    expect(turnWith(model(10, values))).toMatchObject({ input: null, truncated: true });
  });
});

describe("an exec span", () => {
  test("gives its exit code to the one call that was running", () => {
    const turn = turnWith(
      ...[tool(20, "exec"), exec(21, 0, at(21, 5))],
      ...[tool(40, "exec"), exec(41, 3, at(41, 5))],
      tool(60, "exec"),
      exec(61, undefined, at(61, 5, { status: ERROR }), {
        "openclaw.outcome": "failed",
        "openclaw.exec.timed_out": true,
      }),
    );
    expect(turn.tool_calls).toMatchObject([
      { outcome: "ok", exit_code: 0 },
      { outcome: "failed", exit_code: 3 },
      { outcome: "failed", evidence: "timed_out" },
    ]);
  });

  test("is joined to parallel calls by when they end, by its command's length, or where all ended alike", () => {
    const given = (command: string) => ({ "gen_ai.tool.call.arguments": JSON.stringify({ command }) });
    const long = (length: number) => ({ "openclaw.exec.command_length": length });
    const turn = turnWith(
      ...[
        tool(10, "exec", {}, at(10, 50)),
        tool(11, "exec", {}, at(11, 9)),
        exec(12, 0, at(12, 47)),
        exec(13, 3, at(13, 6)),
      ],
      ...[tool(100, "exec", given("exit 3")), tool(101, "exec", given("true"))],
      ...[exec(102, 0, at(102, 3), long(4)), exec(103, 3, at(103, 3), long(6))],
      ...[tool(200, "exec"), tool(201, "exec"), exec(202, 3, at(202, 3)), exec(203, 3, at(203, 3))],
    );
    expect(turn.tool_calls.map(({ exit_code }) => exit_code)).toEqual([0, 3, 3, 0, 3, 3]);
  });

  test("is not joined where either of two calls could have begun it, or when one call began two processes", () => {
    const parallel = [tool(20, "exec"), tool(21, "exec"), exec(22, 0, at(22, 3)), exec(23, 5, at(23, 3))];
    const twice = [tool(40, "exec"), exec(41, 0, at(41, 2)), exec(44, 1, at(44, 2))];
    expect(outcomesOf(turnWith(...parallel, ...twice))).toEqual(Array(3).fill("exec unknown"));
  });

  test("that outlasts its call leaves the call still running", () => {
    expect(turnWith(tool(20, "exec"), exec(21, 0, at(21, 500))).tool_calls).toMatchObject([
      { outcome: "unknown", evidence: "still_running" },
    ]);
  });
});

const asked = (id: string, name: string, given = {}) => ({
  role: "assistant",
  content: [{ type: "toolCall", id, name, arguments: given }],
});
const told = (toolCallId: string, text: string, isError = false) => ({
  role: "toolResult",
  toolCallId,
  isError,
  content: [{ type: "text", text }],
});

describe("a command that exits 3 and has no exec span", () => {
  const TEXT = "partial\n\n(Command exited with code 3)";
  const next = model(30, history(asked("c20", "exec"), told("c20", TEXT)));

  test.each([
    ["its result's text", [tool(20, "exec", result(TEXT))]],
    ["its result's blocks", [tool(20, "exec", result({ content: [{ type: "text", text: TEXT }] }))]],
    ["a poll of its process", [tool(20, "process", result("(no new output)\n\nProcess exited with code 3."))]],
    ["the next call's history", [model(10), tool(20, "exec"), next]],
    ["the history alone", [model(10), next]],
  ])("is failed by %s", (_name, spans) => {
    expect(turnWith(...spans).tool_calls).toMatchObject([{ outcome: "failed", evidence: "exit_code", exit_code: 3 }]);
  });

  test("is not failed by a file or an output that only holds those words", () => {
    const turn = turnWith(tool(20, "read", result(TEXT)), tool(40, "exec", result(`${TEXT}\nis what it prints`)));
    expect(outcomesOf(turn)).toEqual(["read unknown", "exec unknown"]);
  });
});

test("a tool that threw has its error from the next call's history", () => {
  const next = model(30, history(asked("c20", "read"), told("c20", "File not found", true)));
  expect(turnWith(tool(20, "read", {}, { status: ERROR }), next).tool_calls).toMatchObject([
    { outcome: "failed", error: "File not found" },
  ]);
});

// As in the host's diagnostic events: only the inner calls are reported, under ids that name their script.
describe("in Code Mode", () => {
  const inner = (id: number, name: string, fields = {}) =>
    tool(id, name, { "gen_ai.tool.call.id": `tool_search_code:call_1:${name}:${id}` }, fields);
  const calls = [inner(20, "exec"), exec(21, 3, at(21, 5)), inner(40, "read", { status: ERROR })];
  const ended = (id: string, name: string, error: string) => {
    const text = JSON.stringify({ status: "failed", code: "internal_error", replaySafe: false, error });
    return model(60, history(asked(id, name, { code: "…" }), told(id, text, true)));
  };

  test.each([
    ["without content", model(60)],
    ["when the script died of the last one", ended("call|1", "exec", "Error: File not found")],
    ["when the script was resumed", ended("call|2", "wait", "Error: File not found")],
  ])("each inner call counts once %s", (_name, next) => {
    expect(turnWith(model(10), ...calls, next).tool_calls).toMatchObject([
      { name: "exec", outcome: "failed", exit_code: 3, arguments: null },
      { name: "read", outcome: "failed" },
    ]);
  });

  test("a script's own error is a failed call too", () => {
    const turn = turnWith(
      model(10, {}, at(10, 5)),
      ...calls,
      ended("call|1", "exec", "ReferenceError: order is not defined"),
    );
    expect(turn.tool_calls).toMatchObject([
      { call_id: "call|1", outcome: "failed", error: expect.stringContaining("order is not defined") },
      { exit_code: 3, arguments: null },
      { name: "read" },
    ]);
  });
});

describe("a Tool Search wrapper", () => {
  const inner = (fields = {}) =>
    tool(21, "cron", { "gen_ai.tool.call.id": "tool_search_code:c20:cron:1" }, at(21, 5, fields));

  test("counts as its target, which is the call that the model asked for", () => {
    const asked = [{ role: "assistant", parts: [{ type: "tool_call", id: "c20", name: "tool_call" }] }];
    const turn = turnWith(
      model(10, { "gen_ai.output.messages": JSON.stringify(asked) }),
      tool(20, "tool_call", {}, { status: ERROR }),
      inner({ status: ERROR }),
    );
    expect(outcomesOf(turn)).toEqual(["cron failed"]);
    expect(turn.model_calls[0].tool_call_ids).toEqual([turn.tool_calls[0].call_id]);
  });

  test("counts for a failure of its own, and does not swallow a call that merely ran beside it", () => {
    const wrapper = tool(20, "tool_call", {}, { status: ERROR });
    expect(outcomesOf(turnWith(wrapper, inner()))).toEqual(["tool_call failed", "cron unknown"]);
    expect(turnWith(tool(20, "tool_call"), tool(21, "read", {}, at(21, 5))).tool_calls).toHaveLength(2);
  });
});

describe("a message", () => {
  const failedTry = (id: number, run: number) => model(id, { "error.type": "Error" }, { status: ERROR }, run);

  test("is one turn however many attempts it took, and the last decides", () => {
    const turn = turnWith(failedTry(10, 3), ...attempt(4, 2000), model(2010, usage(30, 3), {}, 5), usageSpan(4));
    expect(turn).toMatchObject({ attempts: 2, outcome: "ok", model_calls: [{ outcome: "failed" }, { outcome: "ok" }] });
    expect(turn.usage).toMatchObject({ input_tokens: 30, output_tokens: 3 });
  });

  test("whose model calls all failed is failed, though every run says completed", () => {
    const turn = turnWith(failedTry(10, 3), ...attempt(4, 2000), failedTry(2010, 5));
    expect(turn).toMatchObject({ attempts: 2, outcome: "failed", evidence: "model_error" });
  });

  test("that the host ended with an error is failed", () => {
    const turns = derive([message({ "openclaw.outcome": "error" }), ...attempt(), model(10)]);
    expect(turns).toMatchObject([{ outcome: "failed", evidence: "run_error" }]);
  });

  test("takes its tokens from the usage span when its model calls have none", () => {
    expect(turnWith(model(10), usageSpan())).toMatchObject({
      usage: { input_tokens: 30, output_tokens: 3 },
      harness_agent: "ops",
      model_calls: { length: 1 },
    });
  });
});

test("turns that share a caller's traceparent stay apart", () => {
  const turns = derive([...attempt(2, 1, {}, 99), ...attempt(4, 2000, { "openclaw.trigger": "cron" }, 99)]);
  expect(turns).toMatchObject([
    { complete: true, kind: "user" },
    { complete: true, kind: "cron" },
  ]);
});

test("a blocked call is failed, and a renamed or opaque model span is a model call", () => {
  const values = { "gen_ai.operation.name": "invoke_agent", "openclaw.model_call.observation_unit": "turn" };
  const turn = turnWith(span(10, 3, "invoke_agent", values), tool(20, "exec", { "openclaw.outcome": "blocked" }));
  expect(turn).toMatchObject({ model_calls: { length: 1 }, sub_agents: [], tool_calls: [{ evidence: "blocked" }] });
});

test("spans about the gateway make no turn", () => {
  expect(derive([message(), usageSpan(1), span(5, null, "openclaw.gateway.rpc.handler"), exec(6, 1, {})])).toEqual([]);
});

describe("a turn that our recorder reported too", () => {
  const host = decoded([message(), ...attempt(), tool(20, "exec")]);
  const recorded = (start: number) =>
    decoded([agent(70, null, {}, at(start, 1100)), recordedTool(71, 70, "exec", {}, at(start + 20, 5))], {
      "spanwheel.recorder": "openclaw",
    });
  const dialects = (hostOwner: string | null, recorderOwner: string | null, start = 0) =>
    deriveTurns(
      [
        { owner: hostOwner, spans: host },
        { owner: recorderOwner, spans: recorded(start) },
      ],
      [],
    ).map(({ trajectory }) => trajectory.dialect);

  test("counts once, as the recorder saw it", () => {
    for (const [a, b] of [
      [null, null],
      [null, "main"],
      ["main", "main"],
    ])
      expect(dialects(a, b)).toEqual(["genai"]);
  });

  test("does not hide another turn of its trace, or one sent with another agent's key", () => {
    expect(dialects(null, null, 5000)).toEqual(["diagnostics-otel", "genai"]);
    expect(dialects("other", "main")).toEqual(["genai", "diagnostics-otel"]);
  });
});
