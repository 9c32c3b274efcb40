import { describe, expect, test } from "vitest";
import { capturesIn, loadCapture, outcomesOf, turnsInAnyOrder, turnsOf, usageIn } from "./captures.ts";

const SCATTERED = "openllmetry-langchain-bare";
const dialectOf = (name: string) =>
  /^(vercel-ai-7|otel-openai)$/.test(name) ? "genai" : /^(vercel-ai|[a-z]+)/.exec(name)?.[0];

describe.each(capturesIn("frameworks").filter((name) => name !== SCATTERED))("%s", (name) => {
  const { requests, expected } = loadCapture("frameworks", name);
  const [want] = expected.turns;
  const visible = want.tool_calls.filter(({ seen_in }) => seen_in !== "nowhere");

  test("is one turn with its text, tokens and calls", () => {
    const turns = turnsInAnyOrder(requests);
    const truncated = name === "openinference-openai-long";
    expect(turns).toMatchObject([
      {
        trace_id: want.trace_id,
        dialect: dialectOf(name),
        conversation_id: want.conversation_id ?? null,
        complete: true,
        truncated,
        outcome: truncated ? "unknown" : "ok",
        input: want.input ?? null,
        output: want.output ?? null,
        system_prompt: want.input ? "You are a helpful assistant." : null,
        usage: usageIn(want),
        model: "scripted-1",
        model_calls: Array(want.model_calls).fill({ outcome: "ok" }),
        tool_calls: visible.map((call) => ({
          name: call.name,
          call_id: call.call_id,
          arguments: { id: "A-1001" },
          outcome: call.stated,
          span_id: call.seen_in === "tool_span" ? expect.any(String) : null,
        })),
      },
    ]);
    const asked = visible.length > 0 ? visible.map(({ call_id }) => [call_id]) : [null, null, null];
    expect(turns[0].model_calls.map((call) => call.tool_call_ids)).toEqual([...asked, truncated ? null : []]);
  });

  test("is incomplete until its root arrives", () => {
    const withoutRoot = requests.flat().filter(({ parentSpanId }) => parentSpanId !== null);
    expect(turnsOf([withoutRoot])).toMatchObject([
      { complete: false, outcome: "unknown", model_calls: { length: want.model_calls } },
    ]);
  });
});

test.each(["strands", "vercel-ai-5"])("%s, which exports JSON, reads the same in both encodings", (name) => {
  const turns = turnsOf(loadCapture("frameworks", name, "json").requests);
  expect(turns).toHaveLength(1);
  expect(turns).toEqual(turnsOf(loadCapture("frameworks", name).requests));
});

test("a run scattered over twenty traces counts each call once, and its graph nodes make no turn", () => {
  const turns = turnsInAnyOrder(loadCapture("frameworks", SCATTERED).requests);
  expect(turns).toHaveLength(7);
  expect(turns.flatMap((turn) => turn.model_calls)).toHaveLength(4);
  expect(turns.flatMap(outcomesOf)).toEqual(["get_order ok", "DynamicStructuredTool failed", "fetch_invoice failed"]);
});
