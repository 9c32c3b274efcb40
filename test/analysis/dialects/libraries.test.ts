import { describe, expect, test } from "vitest";
import { capturesIn, loadCapture, outcomesOf, turnsInAnyOrder, turnsOf, usageIn } from "./captures.ts";

const [OK, FAILED, UNKNOWN] = ["ok", "failed", "unknown"];
const IDS = { conversation_id: "thread-1", user_id: "user-1" };
const THREAD = { conversation_id: "thread-1" };

/**
 * `works` and `absent` are the outcomes of a tool that works and of one that does not exist, null where no call shows.
 * `lacks` is what the library's spans do not hold.
 */
const SOURCES = {
  fastmcp: { lacks: "sub-agent" },
  "google-adk": { ids: THREAD },
  "google-adk-no-content": { ids: THREAD, lacks: "text, prompt, results" },
  "google-adk-schema-1": { ids: THREAD, lacks: "failed input" },
  langfuse: { ids: IDS, lacks: "finish reason" },
  litellm: { ids: { user_id: "user-1" }, lacks: "sub-agent" },
  "litellm-on-parent": { lacks: "sub-agent, streams" },
  "litellm-v2": { ids: THREAD, lacks: "sub-agent, reasoning" },
  livekit: { works: OK, lacks: "sub-agent, finish reason" },
  "logfire-openai": { lacks: "sub-agent" },
  "logfire-openai-1": { lacks: "sub-agent" },
  "logfire-openai-agents": { absent: UNKNOWN, lacks: "finish reason" },
  mlflow: { works: OK, ids: IDS },
  "mlflow-genai": { works: OK, ids: IDS, lacks: "reasoning" },
  "semantic-kernel": { absent: null, lacks: "prompt, cache, reasoning" },
  "spring-ai-1": { works: OK, absent: null, ids: THREAD, lacks: "text, prompt, cache, reasoning, call ids, rounds" },
  "spring-ai-2": { absent: null, ids: THREAD, lacks: "text, prompt, reasoning" },
};

describe.each(capturesIn("libraries"))("%s", (name) => {
  const { works = UNKNOWN, absent = FAILED, ids = {}, lacks = "" } = SOURCES[name];
  const has = (what: string) => !lacks.split(", ").includes(what);
  const { requests, expected } = loadCapture("libraries", name);
  const turns = turnsOf(requests);
  const outcomes = { charge_card: FAILED, track_parcel: FAILED, cancel_order: absent };

  function expectTurn(index: number, fields = {}) {
    const [turn, want] = [turns[index], expected.turns[index]];
    const text = has("text") ? { input: want.input, output: want.output } : {};
    const outcome = want.output === null ? FAILED : OK;
    expect(turn).toMatchObject({ complete: true, outcome, usage: usageIn(want), ...text, ...ids, ...fields });
    const calls = want.tool_calls.filter((call) => outcomes[call.name] !== null);
    expect(turn.tool_calls).toMatchObject(
      calls.map((call) => ({
        // Semantic Kernel puts the plugin's name in front.
        name: expect.stringMatching(`^(shop-)?${call.name}$`),
        call_id: has("call ids") ? call.call_id : null,
        outcome: outcomes[call.name] ?? works,
      })),
    );
    return turn;
  }

  test("makes one turn of each message, and counts each model call once", () => {
    const counts = expected.turns.map(({ model_calls }) => model_calls);
    if (!has("rounds")) counts[1] = 1;
    expect(turnsInAnyOrder(requests).map(({ model_calls }) => model_calls.length)).toEqual(counts);
  });

  test("judges parallel calls, and gives each model call its own tokens", () => {
    const turn = expectTurn(0, { model: "scripted-1", sub_agents: has("sub-agent") ? [{ outcome: OK }] : [] });
    // The scripted model counts up from 101.
    expect(turn.model_calls.map(({ usage }) => usage.input_tokens)).toEqual(turn.model_calls.map((_, at) => 101 + at));
    if (has("prompt")) expect(turn.system_prompt).toMatch(/^You run a shop\./);
    if (has("results")) {
      expect(turn.tool_calls[0]).toMatchObject({ arguments: { sku: "K-7" }, result: { sku: "K-7", count: 3 } });
      expect(turn.tool_calls[2].error).toBe("no such parcel");
    }
  });

  test("reads a streamed follow-up", () => {
    expectTurn(1, has("streams") ? {} : { outcome: UNKNOWN, output: null, usage: null });
  });

  test("a call to an unknown tool is no success", () => {
    expectTurn(2);
  });

  test("a model error fails the turn", () => {
    const usage = expect.toBeOneOf([null, expect.objectContaining({ input_tokens: 0, output_tokens: 0 })]);
    const error = expect.stringContaining("the model is unavailable");
    expectTurn(3, {
      error,
      usage,
      model_calls: [{ outcome: FAILED }],
      ...(has("failed input") ? {} : { input: null }),
    });
  });

  test("counts cached and reasoning tokens once, and fails an answer that was cut off", () => {
    const want = expected.turns[4];
    const turn = expectTurn(4, has("finish reason") ? { outcome: FAILED, evidence: "token_limit" } : {});
    expect(turn.usage).toMatchObject({
      cache_read_tokens: has("cache") ? want.cache_read_tokens : null,
      reasoning_tokens: has("reasoning") ? want.reasoning_tokens : null,
    });
  });
});

const spansOf = (name: string) => loadCapture("libraries", name).requests.flat();

test("Logfire's stream counts once with no span around it", () => {
  const calls = spansOf("logfire-openai").filter(({ name }) => name !== "turn");
  const alone = calls.map((span) => ({ ...span, parentSpanId: null, traceId: span.spanId.repeat(2) }));
  const streamed = turnsOf([alone]).filter(({ input }) => input === "Check K-7 again.");
  expect(streamed.map(({ usage }) => usage?.input_tokens)).toEqual([106, 107]);
});

test("Langfuse tells of a streamed answer that it was cut off", () => {
  const [spans, key] = [spansOf("langfuse"), "langfuse.observation.metadata.finish_reason"];
  for (const { attributes } of spans) if (attributes.get(key) === '"stop"') attributes.set(key, '"length"');
  expect(turnsOf([spans])[1]).toMatchObject({ outcome: FAILED, evidence: "token_limit" });
});

describe.each(capturesIn("pauses"))("LangGraph under %s", (name) => {
  const { requests } = loadCapture("pauses", name);
  const [paused, resumed, handedOff] = turnsInAnyOrder(requests);

  test("a pause for a person is no failure and no success", () => {
    const waiting = { outcome: UNKNOWN, evidence: "paused", error: null };
    expect(paused).toMatchObject({ ...waiting, tool_calls: [{ name: "issue_refund", ...waiting }] });
    expect(resumed).toMatchObject({
      outcome: OK,
      output: "K-7 is refunded.",
      tool_calls: [{ result: { refunded: true } }],
    });
  });

  test("a hand-off fails nothing", () => {
    expect(handedOff).toMatchObject({ outcome: OK, output: "The invoice is mended." });
    expect(outcomesOf(handedOff)).toEqual([expect.stringMatching(/^transfer_to_billing (ok|unknown)$/)]);
    expect(handedOff.sub_agents.filter(({ outcome }) => outcome === FAILED)).toEqual([]);
  });
});
