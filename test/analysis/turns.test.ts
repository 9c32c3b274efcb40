import { describe, expect, test } from "vitest";
import { derive, ERROR, messages, spanId, trace, usage } from "../support/spans.ts";

const { agent, model, tool, span, traceId } = trace();
const said = (input: string, output: string) => ({
  "gen_ai.input.messages": messages("user", input),
  "gen_ai.output.messages": messages("assistant", output),
});

describe("what makes a turn", () => {
  test("spans whose parent has not arrived show at once, under the id that the turn will keep", () => {
    const children = [model(2, 1, said("hi", "hello")), tool(3, 1, "t")];
    const provisional = { id: `${traceId}-${spanId(1)}`, input: "hi", tool_calls: [{ name: "t" }] };
    expect(derive(children)).toMatchObject([
      { ...provisional, complete: false, outcome: "unknown", evidence: "cut_off", output: null },
    ]);
    expect(derive([...children, agent(1, null)])).toMatchObject([
      { ...provisional, complete: true, outcome: "ok", output: "hello" },
    ]);
  });

  test("the outermost agent keeps the headline, and a sub-agent's calls are included once", () => {
    const turns = derive([
      agent(1, null, { "gen_ai.agent.name": "lead", ...said("plan", "done") }),
      tool(2, 1, "delegate"),
      agent(3, 2, { "gen_ai.agent.name": "child", ...said("part", "half") }),
      model(4, 3, usage(5, 1), { status: ERROR }),
    ]);
    expect(turns).toMatchObject([
      {
        agent: "lead",
        input: "plan",
        output: "done",
        outcome: "ok",
        model_calls: [{ sub_agent: spanId(3), outcome: "failed" }],
        sub_agents: [{ name: "child", input: "part", outcome: "failed" }],
      },
    ]);
  });

  test("two top-level agent spans in one trace are two turns of one conversation", () => {
    const conversation = { "gen_ai.conversation.id": "c" };
    const turns = derive([agent(1, 99, conversation), tool(2, 1, "a"), agent(3, 99, conversation), tool(4, 3, "b")]);
    expect(turns.map((turn) => [turn.conversation_id, turn.complete, turn.tool_calls.map(({ name }) => name)])).toEqual(
      [
        ["c", true, ["a"]],
        ["c", true, ["b"]],
      ],
    );
  });

  test("agent spans that share a run id are attempts, and the last decides", () => {
    const run = { "spanwheel.run.id": "r" };
    const turns = derive([
      agent(1, null, run, { status: ERROR }),
      model(2, 1, usage(1, 0)),
      agent(20, null, run),
      model(21, 20, { ...usage(2, 3), ...said("q", "a") }),
    ]);
    expect(turns).toMatchObject([
      { attempts: 2, outcome: "ok", duration_ms: 29, usage: { input_tokens: 3 }, sub_agents: [] },
    ]);
  });

  test("without an agent span the root above the calls is the turn, and plain spans make none", () => {
    expect(derive([span(1, null, "job"), span(2, 1, "step"), model(3, 2), tool(4, 1, "t")])).toMatchObject([
      { id: `${traceId}-${spanId(1)}`, complete: true, agent: "test", model_calls: [{}], tool_calls: [{}] },
    ]);
    expect(derive([span(1, null, "GET /"), span(2, 1, "SELECT", {}, { status: ERROR })])).toEqual([]);
  });

  test("spans that are each other's parents still make a turn", () => {
    expect(derive([tool(1, 2, "a"), tool(2, 1, "b"), tool(3, 3, "c")]).flatMap((turn) => turn.tool_calls)).toHaveLength(
      3,
    );
  });

  test("a recorder's dropped spans make the turn incomplete", () => {
    expect(derive([agent(1, null, { "spanwheel.dropped_spans": 3 })])[0].complete).toBe(false);
  });

  test("of two copies of a span the one that ends later stands", () => {
    const copies = [
      agent(1, null, { "spanwheel.outcome": "failed" }),
      agent(1, null, { "spanwheel.outcome": "ok" }, { duration: 50 }),
    ];
    expect([derive(copies), derive(copies.toReversed())]).toMatchObject([[{ outcome: "ok" }], [{ outcome: "ok" }]]);
  });
});

test("the agent is the install's name, else the span's, else the service's", () => {
  const named = agent(1, null, { "gen_ai.agent.name": "span" });
  const resource = { "service.name": "service", "deployment.environment.name": "prod" };
  expect(derive([named], { resource: { ...resource, "spanwheel.agent": "install" } })).toMatchObject([
    { agent: "install", environment: "prod" },
  ]);
  expect(derive([named], { resource })[0].agent).toBe("span");
  expect(derive([agent(1, null)], { resource })[0].agent).toBe("service");
});

describe("tokens", () => {
  test("an agent's own sum counts only when its calls have none", () => {
    expect(
      derive([agent(1, null, usage(30, 3)), model(2, 1, usage(10, 1)), model(3, 1, usage(20, 2))])[0].usage,
    ).toMatchObject({ input_tokens: 30, output_tokens: 3 });
    expect(derive([agent(1, null, usage(30, 3)), model(2, 1)])[0].usage).toMatchObject({
      input_tokens: 30,
      output_tokens: 3,
    });
  });

  test("reasoning tokens are already in the output count", () => {
    expect(
      derive([model(1, null, { ...usage(1, 100), "gen_ai.usage.reasoning.output_tokens": 40 })])[0].usage.output_tokens,
    ).toBe(100);
  });

  test("not reported differs from none", () => {
    expect([derive([model(1, null)])[0].usage, derive([model(1, null, usage(0, 0))])[0].usage]).toMatchObject([
      null,
      { input_tokens: 0, output_tokens: 0 },
    ]);
  });
});

test.each([
  ["an answer", [agent(1, null, said("q", "a"))], "ok"],
  [
    "a final model call without content",
    [agent(1, null), model(2, 1, { "gen_ai.response.finish_reasons": ["stop"] })],
    "ok",
  ],
  ["an answer after a failed tool", [agent(1, null, said("q", "a")), tool(2, 1, "t", {}, { status: ERROR })], "ok"],
  ["an error status", [agent(1, null, said("q", "a"), { status: ERROR })], "failed"],
  ["a failed last model call", [agent(1, null), model(2, 1, {}, { status: ERROR })], "failed"],
  ["no sign of an answer", [agent(1, null)], "unknown"],
])("a turn with %s", (_, spans, outcome) => {
  expect(derive(spans)[0].outcome).toBe(outcome);
});

describe("a rollout", () => {
  const marked = { "spanwheel.kind": "rollout" };
  const frame = span(1, null, "rollout", { ...marked, "spanwheel.run.id": "run_1" });
  const framed = { kind: "rollout", run_id: "run_1", complete: true };

  test("marked by a span around a framework's agent is that agent's turn", () => {
    const turns = derive([frame, span(2, 1, "plumbing"), agent(3, 2), tool(4, 3, "t")]);
    expect(turns).toMatchObject([{ ...framed, id: `${traceId}-${spanId(3)}`, sub_agents: [] }]);
  });

  test("is one turn, however many agents and calls ran in it", () => {
    const turns = derive([frame, agent(2, 1), tool(3, 2, "a"), agent(4, 1), tool(5, 4, "b"), tool(6, 1, "c")]);
    expect(turns).toMatchObject([{ ...framed, tool_calls: [{ name: "a" }, { name: "b" }, { name: "c" }] }]);
    expect(derive([frame])).toMatchObject([{ ...framed, tool_calls: [] }]);
  });

  test("is known by a mark on any of its spans or their resource, whatever its top span says", () => {
    const top = agent(2, 1, { "spanwheel.kind": "user" });
    expect(derive([top, model(3, 2, marked)])).toMatchObject([{ kind: "rollout", run_id: null }]);
    expect(derive([top], { resource: marked })).toMatchObject([{ kind: "rollout" }]);
  });

  test("leaves a turn beside it in the trace alone", () => {
    const turns = derive([span(1, null, "caller"), agent(2, 1, marked), agent(3, 1)]);
    expect(turns.map(({ kind }) => kind)).toEqual(["rollout", "user"]);
  });
});
