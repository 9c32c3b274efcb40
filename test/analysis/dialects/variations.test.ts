// Variations that no capture holds, built from each library's rules.
import { describe, expect, test } from "vitest";
import { attributes, decoded, derive, ERROR, messages, OK, trace, usage } from "../../support/spans.ts";
import { outcomesOf, turnsOf } from "./captures.ts";

const { span, agent, model, tool } = trace();
const call = (id: string | undefined, name: string, args = {}) => ({ type: "tool_call", id, name, arguments: args });
const asks = (...parts: object[]) => ({ "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts }]) });
const sees = (...list: object[]) => ({ "gen_ai.input.messages": JSON.stringify(list) });
const round = (id: string, response: unknown) => [
  { role: "assistant", parts: [call(id, "fetch")] },
  { role: "tool", parts: [{ type: "tool_call_response", id, response }] },
];

describe("calls without a span", () => {
  test("get their own results when a provider uses one id for all", () => {
    const [first, second] = [round("call_0", { ok: true }), round("call_0", { ok: false })];
    const [turn] = derive([
      agent(1, null),
      model(10, 1, asks(call("call_0", "fetch"))),
      model(30, 1, { ...sees(...first), ...asks(call("call_0", "fetch")) }),
      model(50, 1, sees(...first, ...second)),
    ]);
    expect(outcomesOf(turn)).toEqual(["fetch ok", "fetch failed"]);
  });

  test("are told from a later try that has a span but no id", () => {
    const [turn] = derive([
      agent(1, null),
      model(10, 1, asks(call("a", "fetch"))),
      model(30, 1, { ...sees(...round("a", { error: "down" })), ...asks(call("b", "fetch")) }),
      tool(45, 1, "fetch", {}, { status: OK }),
    ]);
    expect(turn.tool_calls).toMatchObject([
      { call_id: "a", outcome: "failed", span_id: null, duration_ms: null },
      { call_id: "b", outcome: "ok" },
    ]);
  });

  test("are recovered once when a model call is retried, and not at all when an earlier turn asked", () => {
    const [resumed, own] = [round("old", {}), round("new", {})];
    const [turn] = derive([
      agent(1, null),
      model(10, 1, sees(...resumed)),
      model(20, 1, sees(...resumed)),
      model(30, 1, sees(...resumed, ...own), { status: ERROR }),
      model(40, 1, sees(...resumed, ...own)),
    ]);
    expect(turn.tool_calls).toMatchObject([{ call_id: "new" }]);
    expect(turn.model_calls.map((made) => made.tool_call_ids)).toEqual([null, ["new"], [], null]);
  });

  test("are settled by 'returning is success' only when the result is structured", () => {
    const outcomeAfter = (...reply: object[]) =>
      derive([agent(1, null), model(10, 1, asks(call("a", "fetch"))), model(30, 1, sees(...reply))], {
        rules: [{ type: "returned", tool: "*", agent: null }],
      })[0].tool_calls[0].outcome;
    expect(outcomeAfter(...round("a", { rows: 2 }))).toBe("ok");
    expect(outcomeAfter(...round("a", "It broke"))).toBe("unknown");
    expect(outcomeAfter()).toBe("unknown");
  });

  test.each([
    [
      "Anthropic",
      { role: "assistant", content: [{ type: "tool_use", id: "a", name: "fetch", input: { n: 1 } }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", is_error: true, content: "no" }] },
    ],
    [
      "Bedrock",
      { role: "assistant", content: [{ toolUse: { toolUseId: "a", name: "fetch", input: { n: 1 } } }] },
      { role: "user", content: [{ toolResult: { toolUseId: "a", status: "error", content: [{ text: "no" }] } }] },
    ],
    [
      "OpenAI Responses",
      { type: "function_call", id: "fc_1", call_id: "a", name: "fetch", arguments: '{"n":1}' },
      { type: "function_call_output", call_id: "a", output: '{"error":"no"}' },
    ],
  ])("are read from messages in the shape of %s", (_, request, reply) => {
    const [turn] = derive([agent(1, null), model(10, 1), model(30, 1, sees(request, reply))]);
    expect(turn.tool_calls).toMatchObject([{ call_id: "a", arguments: { n: 1 }, outcome: "failed", error: "no" }]);
  });
});

test("spans without ids pair with parallel requests by their arguments, also under another name", () => {
  const given = (city: string) => ({ "gen_ai.tool.call.arguments": city });
  const [turn] = derive([
    agent(1, null),
    model(10, 1, asks(...["Oslo", "Lima", "Pune"].map((city) => call(city, "weather", { city })))),
    tool(21, 1, "weather", given("Lima")),
    tool(22, 1, "weather", given("Oslo")),
    tool(23, 1, "getWeather", given("Pune")),
  ]);
  expect(turn.tool_calls.map(({ call_id }) => call_id)).toEqual(["Lima", "Oslo", "Pune"]);
});

describe("status OK from a library that sets it on everything", () => {
  const outcomeOf = (output?: string) => {
    const values = { "openinference.span.kind": "TOOL", "tool.name": "fetch", "output.value": output };
    return derive([span(1, null, "fetch", values, { status: OK })], { scope: "instrumentation-langchain" })[0]
      .tool_calls[0].outcome;
  };

  test.each([
    ["3 rows", "ok"],
    ["{'rows': 3, 'note': \"it's fine\", 'error': None}", "ok"],
    [undefined, "unknown"],
    ["__REDACTED__", "unknown"],
    ["Error: the server is down", "failed"],
    ["Could not reach the server", "unknown"],
    ['{"error": "cut sho', "unknown"],
    [JSON.stringify({ content: [{ type: "text", text: '{"status":500}' }] }), "failed"],
    ["{'success': False, 'why': 'it\\'s \"gone\"'}", "failed"],
    [JSON.stringify('{"error":"serialised twice"}'), "failed"],
    ['{"output":{"error":"called directly"}}', "failed"],
  ])("with the result %s is %s", (output, outcome) => expect(outcomeOf(output)).toBe(outcome));

  test("does not make a run without an answer ok", () => {
    const root = span(1, null, "run", { "openinference.span.kind": "AGENT" }, { status: OK });
    expect(derive([root])).toMatchObject([{ outcome: "unknown" }]);
  });
});

describe("two instrumentations", () => {
  const turnOf = (outer: object[], inner: object[]) =>
    turnsOf([decoded([agent(1, null), ...outer], undefined, "framework"), decoded(inner, undefined, "client")])[0];

  test("of a model call that the client retried give one call for each try", () => {
    const tries = [model(11, 10, {}, { status: ERROR }), model(25, 10)];
    expect(turnOf([model(10, 1, usage(7, 2), { duration: 30 })], tries)).toMatchObject({
      model_calls: [{ outcome: "failed" }, { outcome: "ok" }],
      usage: { input_tokens: 7, output_tokens: 2 },
    });
  });

  test("of one tool call give one, which fails if either saw it fail", () => {
    for (const [outer, inner] of [
      [OK, ERROR],
      [ERROR, OK],
    ]) {
      const turn = turnOf(
        [tool(10, 1, "fetch", {}, { status: outer })],
        [tool(11, 10, "fetch", {}, { status: inner })],
      );
      expect(outcomesOf(turn)).toEqual(["fetch failed"]);
    }
  });

  test("of different calls at the same time give both", () => {
    const turn = turnOf([model(10, 1, usage(7, 2))], [model(11, 1, usage(9, 2), { duration: 5 })]);
    expect(turn.usage).toMatchObject({ input_tokens: 16, output_tokens: 4 });
    expect(
      turnOf([model(10, 1, usage(7, 2)), model(11, 1, usage(7, 2), { duration: 5 })], []).model_calls,
    ).toHaveLength(2);
  });
});

describe("the answer", () => {
  const says = (text: string) => ({ "gen_ai.output.messages": messages("assistant", text) });

  test("is neither a remark before a tool call nor what a tool's own model call said", () => {
    const remark = asks({ type: "text", content: "Let me look." }, call("a", "fetch"));
    const [turn] = derive([agent(1, null), model(10, 1, remark), tool(30, 1, "fetch"), model(31, 30, says("Summary"))]);
    expect(turn).toMatchObject({ output: null, outcome: "unknown" });
    expect(turn.model_calls[0].output).toBe("Let me look.");
  });

  test("of a workflow is its last agent's", () => {
    const workflow = agent(1, null, { "gen_ai.operation.name": "invoke_workflow" });
    const [turn] = derive([
      workflow,
      agent(2, 1),
      model(3, 2, says("Draft")),
      agent(20, 1),
      model(21, 20, says("Final")),
    ]);
    expect(turn).toMatchObject({ output: "Final", outcome: "ok", sub_agents: { length: 2 } });
  });
});

test("a model span without an operation name is read, with its content in events; an embedding is not", () => {
  const event = (name: string, values: object) => ({ name, attributes: attributes(values) });
  const events = [
    event("gen_ai.user.message", { content: '{"looks":"like JSON"}' }),
    event("gen_ai.choice", { finish_reason: "stop", message: '{"role":"assistant","content":"Hello"}' }),
  ];
  const values = { "gen_ai.request.model": "m", "gen_ai.usage.prompt_tokens": 5 };
  expect(
    derive([span(1, null, "openai", { ...values, "gen_ai.usage.completion_tokens": 1 }, { events })]),
  ).toMatchObject([{ input: '{"looks":"like JSON"}', output: "Hello", usage: { input_tokens: 5, output_tokens: 1 } }]);
  expect(derive([span(1, null, "embed", values)])).toEqual([]);
});

test("a chain that calls neither a model nor a tool makes no turn", () => {
  expect(derive([span(1, null, "PromptTemplate", { "openinference.span.kind": "CHAIN", "input.value": "x" })])).toEqual(
    [],
  );
});

test("content of the wrong shape costs no turn", () => {
  const junk = [
    5,
    true,
    "[",
    '"',
    "[null,[1],{}]",
    '{"role":7,"messages":{"lc":1,"id":3}}',
    '[{"role":{"toString":1}}]',
    '[{"role":"tool","parts":[{"toolUse":1},{"toolResult":[]}]}]',
    '[["user",{"a":1}]]',
  ];
  const keys = [
    "gen_ai.input.messages",
    "gen_ai.output.messages",
    "gen_ai.tool.definitions",
    "input.value",
    "output.value",
    "ai.prompt",
    "ai.prompt.messages",
    "ai.response.toolCalls",
    "traceloop.entity.input",
    "traceloop.entity.output",
    "mastra.agent_run.output",
    "llm.input_messages.0.message.role",
  ];
  const dialects = [
    [{}, {}, {}],
    ["AGENT", "LLM", "TOOL"].map((kind) => ({ "openinference.span.kind": kind })),
    ["agent", "task", "tool"].map((kind) => ({ "traceloop.span.kind": kind })),
    ["ai.generateText", "ai.generateText.doGenerate", "ai.toolCall"].map((id) => ({ "ai.operationId": id })),
    Array(3).fill({ "mastra.span.type": "x" }),
  ];
  for (const value of junk) {
    const values = Object.fromEntries(keys.map((key) => [key, value]));
    for (const [a, m, t] of dialects) {
      const turns = derive([
        agent(1, null, { ...values, ...a }),
        model(2, 1, { ...values, ...m }),
        tool(3, 1, "t", { ...values, ...t }),
      ]);
      expect(turns).toMatchObject([{ model_calls: { length: 1 }, tool_calls: [{ outcome: "unknown" }] }]);
    }
  }
});
