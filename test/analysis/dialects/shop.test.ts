import { describe, expect, test } from "vitest";
import { capturesIn, loadCapture, turnsInAnyOrder, turnsOf, usageIn } from "./captures.ts";

const [OK, FAILED, UNKNOWN] = ["ok", "failed", "unknown"];

/** What each source lets a reader say of a tool that works, one that throws and one that does not exist. */
const SOURCES = {
  mastra: { works: OK, throws: FAILED, absent: FAILED, subAgent: "own trace" },
  "openinference-langchain": { works: OK, throws: FAILED, absent: FAILED },
  "openinference-openai": { works: UNKNOWN, throws: FAILED, absent: FAILED, subAgent: "flat" },
  "openllmetry-langchain": { works: OK, throws: FAILED, absent: FAILED, subAgent: "flat" },
  // It exports neither a failed model call nor a stream's tokens.
  "openllmetry-openai": { works: UNKNOWN, throws: FAILED, absent: FAILED, subAgent: "flat", turns: 3, mute: true },
  "python-openinference-langgraph": { works: OK, throws: FAILED, absent: FAILED },
  "python-openinference-openai-agents": { works: OK, throws: FAILED, absent: UNKNOWN },
  "python-openllmetry-langgraph": { works: UNKNOWN, throws: FAILED, absent: FAILED },
  "python-openllmetry-openai": { works: UNKNOWN, throws: FAILED, absent: FAILED },
  "python-openllmetry-openai-0.40": { works: UNKNOWN, throws: FAILED, absent: FAILED, mute: true },
  "python-pydantic-ai": { works: UNKNOWN, throws: FAILED, absent: UNKNOWN },
  // The client's span shows the request as sent, where a failure is a result with an `error` field.
  "python-pydantic-ai-twice": { works: UNKNOWN, throws: FAILED, absent: FAILED },
  // Of parallel calls in one streamed chunk it runs and reports only the last.
  strands: { works: OK, absent: FAILED, lost: ["call_1_0", "call_1_1"] },
  "vercel-ai-5": { works: UNKNOWN, throws: FAILED, absent: FAILED },
  "vercel-ai-7": { works: UNKNOWN, throws: FAILED, absent: FAILED },
  "vercel-ai-7-legacy": { works: UNKNOWN, throws: FAILED, absent: FAILED },
};
const EXPERT = { input: "Is K-9 a fit?", output: "K-9 fits.", outcome: OK };

describe.each(capturesIn("shop"))("%s", (name) => {
  const source = SOURCES[name];
  const { requests, expected } = loadCapture("shop", name);
  const turns = turnsOf(requests);
  const stated = { charge_card: source.throws, track_parcel: FAILED, cancel_order: source.absent };
  const byId = (calls) => Object.fromEntries(calls.map(({ call_id, name, outcome }) => [call_id, { name, outcome }]));

  function expectCalls(parts, want) {
    const calls = parts.flatMap((turn) => turn.tool_calls);
    const wanted = want.tool_calls
      .filter(({ call_id }) => !source.lost?.includes(call_id))
      .map((call) => ({ ...call, outcome: stated[call.name] ?? source.works }));
    expect(calls).toHaveLength(wanted.length);
    expect(byId(calls)).toEqual(byId(wanted));
    const models = parts.flatMap((turn) => turn.model_calls);
    expect(models).toHaveLength(want.model_calls);
    expect(models.flatMap((call) => call.tool_call_ids)).toEqual(wanted.map(({ call_id }) => call_id));
  }

  function expectTurn(index: number, fields = {}) {
    const want = expected.turns[index];
    const turn = turns.find(({ input }) => input === want.input);
    const outcome = want.output === null ? FAILED : OK;
    expect(turn).toMatchObject({ complete: true, outcome, output: want.output, usage: usageIn(want), ...fields });
    return { turn, want };
  }

  test("makes one turn of each message", () => {
    const inputs = expected.turns.slice(0, source.turns).map(({ input }) => input);
    if (source.subAgent === "own trace") inputs.splice(1, 0, EXPERT.input);
    expect(turnsInAnyOrder(requests).map(({ input }) => input)).toEqual(inputs);
  });

  test("parallel calls and a sub-agent's calls count once", () => {
    if (source.subAgent === "own trace") {
      const { turn, want } = expectTurn(0, { usage: { input_tokens: 308, output_tokens: 38 } });
      const expert = turns[1];
      expect(expert).toMatchObject(EXPERT);
      return expectCalls([turn, expert], want);
    }
    const sub_agents = source.subAgent ? [] : [{ name: "expert", ...EXPERT }];
    const { turn, want } = expectTurn(0, { sub_agents, system_prompt: "You run a shop." });
    expectCalls([turn], want);
    expect(turn.tool_calls.find(({ call_id }) => call_id === "call_3_0")).toMatchObject({
      arguments: { sku: "K-9" },
      result: { sku: "K-9", count: 3 },
      sub_agent: turn.sub_agents[0]?.span_id ?? null,
    });
  });

  test("a follow-up does not recover the calls in its history", () => {
    const { turn, want } = expectTurn(1, source.mute ? { usage: null } : {});
    expectCalls([turn], want);
  });

  test("a call to an unknown tool is listed", () => {
    const { turn, want } = expectTurn(2);
    expectCalls([turn], want);
  });

  if (source.turns === 3) return;
  test("a model error fails the turn", () => {
    const error = expect.stringContaining("the model is unavailable");
    expectTurn(3, { error, model_calls: [{ outcome: FAILED, tool_call_ids: [] }], tool_calls: [] });
  });
});
