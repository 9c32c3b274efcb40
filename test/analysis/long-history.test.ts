import { expect, test } from "vitest";
import { derive, trace } from "../support/spans.ts";

const text = (role: string, content: string) => ({ role, parts: [{ type: "text", content }] });
const asks = (id: string) => ({
  role: "assistant",
  parts: [{ type: "tool_call", id, name: "find", arguments: { id } }],
});
const reply = (id: string, response: unknown) => ({
  role: "tool",
  parts: [{ type: "tool_call_response", id, response }],
});

/** No span has an output, and no tool a span. */
function callsAfter(opening: string, separator: string) {
  const { model, agent } = trace();
  const rounds = [
    [text("user", opening)],
    [asks("a"), asks("b"), reply("a", [{ role: "x" }, { role: "assistant" }]), reply("b", 'Error: },{"role":"user"}]')],
    [asks("c"), reply("c", "found")],
  ];
  const sent = (count: number) =>
    `[${rounds
      .slice(0, count)
      .flat()
      .map((message) => JSON.stringify(message))
      .join(separator)}]`;
  const spans = [1, 2, 3].map((count) => model(count + 1, 1, { "gen_ai.input.messages": sent(count) }));
  return derive([agent(1, null), ...spans])[0].tool_calls;
}

test.each([",", ", "])("a long history, parted by %j, gives the calls that a short one does", (separator) => {
  const calls = callsAfter("Find them. ".repeat(5000), separator);
  expect(calls.map(({ call_id, outcome }) => [call_id, outcome === "failed"])).toEqual([
    ["a", false],
    ["b", true],
    ["c", false],
  ]);
  expect(calls).toEqual(callsAfter("Find them.", separator));
});
