// Other forms of the kinds in test/fixtures/cases.
import { describe, expect, test } from "vitest";
import { dropped, judged } from "../../features/privacy/dropped.ts";
import { attributes, decoded, ERROR, messages, OK, result, trace, usage } from "../../support/spans.ts";
import { turnsOf } from "./captures.ts";

const { span, agent, model, tool } = trace();

/** The turns of spans listed by scope, which must be judged the same without their content. */
function turnsIn(scopes: Record<string, object[]>) {
  const requests = Object.entries(scopes).map(([scope, spans]) => decoded(spans, undefined, scope));
  const turns = turnsOf(requests);
  expect(turnsOf(requests.map((spans) => dropped(spans))).map(judged)).toEqual(turns.map(judged));
  return turns;
}
const turnOf = (...spans: object[]) => turnsIn({ app: spans })[0];
const says = (text: string) => ({ "gen_ai.output.messages": messages("assistant", text) });
const answers = (...parts: object[]) => ({ "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts }]) });
const threw = (type: string) => ({
  status: ERROR,
  events: [{ name: "exception", attributes: attributes({ "exception.type": type }) }],
});
const kind = (name: string) => ({ "openinference.span.kind": name });

describe("tokens count once", () => {
  const counted = (prefix: string, counts: object) =>
    Object.fromEntries(Object.entries(counts).map(([name, count]) => [prefix + name, count]));
  const genAi = (counts: object) => ({ "gen_ai.operation.name": "chat", ...counted("gen_ai.usage.", counts) });
  const langfuse = (details: object) => ({
    "langfuse.observation.type": "generation",
    "langfuse.observation.usage_details": JSON.stringify(details),
  });

  test.each([
    [
      "included",
      genAi({ input_tokens: 100, output_tokens: 50, cached_tokens: 60, reasoning_tokens: 20, total_tokens: 150 }),
    ],
    [
      "shown by the total to be left out",
      genAi({ input_tokens: 40, output_tokens: 30, cached_tokens: 60, reasoning_tokens: 20, total_tokens: 150 }),
    ],
    [
      "by OpenInference for Gemini",
      {
        ...kind("LLM"),
        ...counted("llm.token_count.", {
          prompt: 100,
          completion: 30,
          total: 150,
          "prompt_details.cache_read": 60,
          "completion_details.reasoning": 20,
        }),
      },
    ],
    [
      "by Vercel",
      {
        "ai.operationId": "ai.generateText.doGenerate",
        ...counted("ai.usage.", { inputTokens: 100, outputTokens: 50, cachedInputTokens: 60, reasoningTokens: 20 }),
      },
    ],
    [
      "in Langfuse's buckets",
      langfuse({ input: 40, input_cached_tokens: 60, output: 30, output_reasoning_tokens: 20 }),
    ],
    [
      "in OpenAI's own usage",
      langfuse({
        prompt_tokens: 100,
        completion_tokens: 50,
        prompt_tokens_details: { cached_tokens: 60 },
        completion_tokens_details: { reasoning_tokens: 20 },
      }),
    ],
  ])("with their parts %s", (_, values) => {
    expect(turnOf(span(1, null, "call", values)).usage).toEqual({
      input_tokens: 100,
      output_tokens: 50,
      cache_read_tokens: 60,
      cache_write_tokens: null,
      reasoning_tokens: 20,
    });
  });

  test("where Spring AI sums them over a tool loop", () => {
    const advisor = span(1, null, "call", { "spring.ai.kind": "advisor" });
    const first = model(2, 1, { ...usage(100, 20), "gen_ai.response.finish_reasons": ["TOOL_CALLS"] });
    expect(turnOf(advisor, first, model(20, 1, usage(250, 32))).usage).toMatchObject({
      input_tokens: 250,
      output_tokens: 32,
    });
  });

  test("when three libraries report a call side by side", () => {
    const call = (id: number) => [model(id, 1, usage(7, 2), { duration: 20 - id })];
    const [turn] = turnsIn({ app: [agent(1, null)], framework: call(2), gateway: call(3), client: call(4) });
    expect(turn).toMatchObject({ model_calls: [{}], usage: { input_tokens: 7 } });
  });

  test("and an embedding that is marked as a model call counts not at all", () => {
    const embedding = span(2, 1, "embed", {
      ...kind("LLM"),
      "llm.model_name": "text-embedding-3-small",
      "llm.token_count.prompt": 9,
    });
    expect(turnOf(agent(1, null), embedding, model(20, 1, usage(7, 2))).usage.input_tokens).toBe(7);
  });
});

describe("an answer that is not whole fails its turn", () => {
  const reason = (word: string) => ({ "gen_ai.response.finish_reasons": [word] });
  const raw = (response: object) => ({ ...kind("LLM"), "output.value": JSON.stringify(response) });

  test.each([
    [reason("max_tokens"), "token_limit"],
    [reason("FinishReason.MAX_TOKENS"), "token_limit"],
    [reason("content-filter"), "content_filter"],
    [reason("SAFETY"), "content_filter"],
    [reason("error"), "model_error"],
    [{ "gen_ai.output.messages": '[{"role": "assistant", "parts": [], "finish_reason": "length"}]' }, "token_limit"],
    [raw({ choices: [{ finish_reason: "length" }] }), "token_limit"],
    [raw({ status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }), "token_limit"],
  ])("%j", (values, evidence) => {
    const verdict = { outcome: "failed", evidence };
    const root = agent(1, null, says("The answer is"), { status: OK });
    expect(turnOf(root, model(2, 1, values))).toMatchObject({ ...verdict, model_calls: [verdict] });
  });

  test("also where a recorder took it for an answer", () => {
    const stated = (evidence: string) => ({ "spanwheel.outcome": "ok", "spanwheel.outcome.evidence": evidence });
    const turn = turnOf(agent(1, null, stated("answer")), model(2, 1, { ...stated("stated"), ...reason("length") }));
    expect(turn).toMatchObject({ outcome: "failed", model_calls: [{ outcome: "failed" }] });
  });

  test("unless the agent went on to a whole one, or only quoted such a reason", () => {
    const quoting = says('It gave {"finish_reason": "length"}.');
    expect(turnOf(agent(1, null), model(2, 1, reason("length")), model(20, 1, quoting)).outcome).toBe("ok");
  });
});

describe("a pause", () => {
  const paused = { outcome: "unknown", evidence: "paused", error: null };

  test.each([
    ["its exception's type", threw("pydantic_ai.exceptions.CallDeferred")],
    ["Python's message", { status: { ...ERROR, message: "GraphInterrupt((Interrupt(value='Approve?'),))" } }],
    [
      "JavaScript's stack",
      { status: { ...ERROR, message: '[{"value": "Approve?"}]\n\nGraphInterrupt: […]\n    at run' } },
    ],
  ])("is known by %s", (_, fields) => {
    const turn = turnOf(agent(1, null), model(2, 1, says("One moment.")), tool(20, 1, "refund", {}, fields));
    expect(turn).toMatchObject({ ...paused, tool_calls: [paused] });
  });

  test("in a graph's node pauses the turn, unless the run went on", () => {
    const root = span(1, null, "graph", { ...kind("CHAIN"), "input.value": "Refund it." });
    const spans = [root, model(2, 1), span(20, 1, "approve", kind("CHAIN"), threw("GraphInterrupt"))];
    expect(turnOf(...spans)).toMatchObject(paused);
    expect(turnOf(...spans, model(40, 1, says("Done."))).outcome).toBe("ok");
  });

  test("is not any error that speaks of one", () => {
    const status = { ...ERROR, message: "Interrupted system call" };
    expect(turnOf(tool(1, null, "copy", {}, { status })).tool_calls[0].outcome).toBe("failed");
  });
});

test("a tool that hands off by an exception did its job", () => {
  const turn = turnOf(agent(1, null), tool(2, 1, "transfer_to_billing", {}, threw("langgraph.errors.ParentCommand")));
  expect(turn.tool_calls).toMatchObject([{ outcome: "ok", evidence: "handed_off" }]);
});

describe("a tool that the provider runs", () => {
  const text = { type: "text", content: "Sunny." };
  test.each([
    [
      "the conventions",
      [
        { type: "server_tool_call", id: "s1", name: "web_search" },
        { type: "server_tool_call_response", id: "s1", server_tool_call_response: { hits: 1 } },
      ],
      "unknown",
    ],
    [
      "Anthropic",
      [
        { type: "server_tool_use", id: "s1", name: "web_search" },
        { type: "web_search_tool_result", tool_use_id: "s1", content: { type: "web_search_tool_result_error" } },
      ],
      "failed",
    ],
    ["OpenAI", [{ type: "mcp_call", id: "s1", name: "web_search", error: "refused" }], "failed"],
    ["a library that keeps no result", [{ type: "tool_call", id: "s1", name: "web_search_call" }], "unknown"],
  ])("is listed beside the answer, as %s writes it", (_, parts, outcome) => {
    const turn = turnOf(agent(1, null), model(2, 1, answers(...parts, text)));
    expect(turn).toMatchObject({ outcome: "ok", output: "Sunny.", tool_calls: [{ call_id: "s1", outcome }] });
  });
});

test("an MCP client and its server are one call, under the framework's name", () => {
  const mcp = (id: number, fields = {}) => [
    span(id, id - 1, "tools/call pay", { "mcp.method.name": "tools/call" }, fields),
  ];
  const framework = [agent(1, null), tool(2, 1, "bank_pay", result("card declined"), { status: OK })];
  const callsOf = (fields: object) => turnsIn({ framework, client: mcp(3), server: mcp(4, fields) })[0].tool_calls;
  expect(callsOf({})).toMatchObject([{ name: "bank_pay", outcome: "ok" }]);
  expect(callsOf({ status: ERROR })).toMatchObject([{ name: "bank_pay", outcome: "failed", error: "card declined" }]);
});

describe("a judge", () => {
  test.each([
    [kind("GUARDRAIL")],
    [{ "langfuse.observation.type": "evaluator" }],
    [{ "mlflow.spanType": '"GUARDRAIL"' }],
  ])("%j does not speak for the agent, and alone makes no turn", (values) => {
    const verdict = model(21, 20, { ...says("safe"), "gen_ai.request.model": "judge" });
    const turn = turnOf(agent(1, null), model(2, 1, says("4")), span(20, 1, "check", values), verdict);
    expect(turn).toMatchObject({ output: "4", model: "m" });
    expect(turnOf(span(20, null, "check", values), verdict)).toBeUndefined();
  });

  test("that is an agent beside the real one makes no second turn", () => {
    const judge = [span(20, 1, "check", kind("EVALUATOR")), agent(21, 20, says("good"))];
    expect(turnsIn({ app: [span(1, null, "POST"), agent(2, 1, says("4")), ...judge] })).toMatchObject([
      { output: "4" },
    ]);
  });
});

describe("the user", () => {
  test.each([
    ["a model call", [agent(1, null), model(2, 1, { "enduser.id": 42 })]],
    ["a span beside the agent", [span(1, null, "POST"), span(2, 1, "auth", { "user.id": "42" }), agent(3, 1)]],
  ])("is found on %s", (_, spans) => {
    expect(turnOf(...spans).user_id).toBe("42");
  });

  test("of one turn is not given to another in its trace", () => {
    const spans = [span(1, null, "batch"), agent(2, 1, { "user.id": "ann" }), agent(3, 1)];
    expect(turnsIn({ app: spans }).map((turn) => turn.user_id)).toEqual(["ann", null]);
  });
});

test("a captured system prompt has a hash, whoever captured it", () => {
  const asMessage = model(1, null, { "gen_ai.input.messages": messages("system", "Be  brief.") });
  const hashes = [
    asMessage,
    ...["Be brief.", "Be kind."].map((text) => model(1, null, { "gen_ai.system_instructions": text })),
  ].map((call) => turnOf(call).prompt_hash);
  expect(hashes[0]).toMatch(/^v1:[0-9a-f]{64}$/);
  expect(hashes.map((hash) => hash === hashes[0])).toEqual([true, true, false]);
});

test("a workflow around a whole session is no turn", () => {
  const session = span(1, null, "invoke_workflow chat_session", {
    "gen_ai.operation.name": "invoke_workflow",
    "session.id": "s",
  });
  expect(turnsIn({ app: [session, agent(2, 1, says("One")), agent(20, 1, says("Two"))] })).toMatchObject([
    { output: "One", conversation_id: "s" },
    { output: "Two", conversation_id: "s" },
  ]);
});
