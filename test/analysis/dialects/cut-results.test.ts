import { expect, test } from "vitest";
import { derive, OK, trace } from "../../support/spans.ts";

test.each([
  ['{"rows": [1, 2], "err', "unknown"],
  ['[{"type": "text", "text": "{\\"error\\": \\"no such', "unknown"],
  ['[{"type": "text", "text": "3 in stock"}]', "ok"],
  ["[1] 3 in stock", "ok"],
  ['[{"error": "no such item"}]', "unknown"],
  ['{"type": "error-text", "value": "no such item"}', "unknown"],
  ['[{"error": "one"}, {"stock": 3}]', "ok"],
  ["[]", "ok"],
])("where OK only means that a tool returned, the result %s is %s", (value, outcome) => {
  const { agent, span } = trace();
  const tool = span(2, 1, "stock", { "openinference.span.kind": "TOOL", "output.value": value }, { status: OK });
  expect(derive([agent(1, null), tool])[0].tool_calls[0].outcome).toBe(outcome);
});
