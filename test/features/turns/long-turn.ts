import { ERROR, messages, OK, result, spanId, trace, usage } from "../../support/spans.ts";

/**
 * A lead that makes `own` tool calls after it has started a researcher. The researcher makes `delegated` tool calls
 * after it has started a checker, whose one call fails.
 */
export function longTurn(own: number, delegated: number) {
  const { agent, model, tool, traceId } = trace();
  const asked = (name: string, task: string) => ({
    "gen_ai.agent.name": name,
    "gen_ai.input.messages": messages("user", task),
    "gen_ai.output.messages": messages("assistant", "Done."),
  });
  const calls = (count: number, first: number, parent: number, name: string) =>
    Array.from({ length: count }, (_, at) => tool(first + at, parent, `${name}_${at}`, result({ ok: true })));
  const spans = [
    agent(1, null, asked("lead", "audit the books"), { status: OK, duration: own + delegated + 30 }),
    model(2, 1, usage(100, 10)),
    agent(3, 1, asked("researcher", "read the ledgers"), { status: OK, duration: delegated + 15 }),
    model(4, 3, usage(20, 2)),
    agent(5, 3, asked("checker", "check the sums"), { status: OK }),
    model(6, 5, usage(3, 1)),
    tool(7, 5, "needle", {}, { status: { ...ERROR, message: "it broke" } }),
    ...calls(delegated, 8, 3, "read"),
    ...calls(own, 8 + delegated, 1, "step"),
  ];
  return { id: `${traceId}-${spanId(1)}`, spans, researcher: spanId(3), checker: spanId(5) };
}
