// What each scenario must leave in Spanwheel, whether a program runs now or its capture is sent again.
import { expect } from "vitest";
import { ANSWER, promptFor } from "./scenarios.ts";

const ANSWERED = { outcome: "ok", output: ANSWER };
const SHELL = /bash|shell|exec/i;

const shellCalls = (turn) => turn.tool_calls.filter(({ name }) => SHELL.test(name));

function expectSubAgent([turn, ...others], id: string): void {
  expect(turn).toMatchObject(ANSWERED);
  const helper = { input: "Follow scenario:helper", output: "It exits 3.", outcome: "ok" };
  if (id === "codex") {
    // Its records do not say whose sub-agent they are.
    expect(others).toMatchObject([{ ...helper, kind: "subagent", tool_calls: [{ outcome: "failed" }] }]);
    return;
  }
  expect(turn.sub_agents).toMatchObject([helper]);
  const sub_agent = turn.sub_agents[0].span_id;
  expect(shellCalls(turn)).toMatchObject([{ outcome: "failed", sub_agent }]);
  // Gemini CLI asks its router for the sub-agent too.
  expect(turn.model_calls.filter((call) => call.sub_agent === sub_agent)).toHaveLength(id === "gemini-cli" ? 3 : 2);
}

const CHECKS = {
  plain([turn]) {
    expect(turn).toMatchObject(ANSWERED);
    expect(turn.tool_calls).toMatchObject([{ outcome: "ok" }, { outcome: "failed" }]);
  },
  "sub-agent": expectSubAgent,
  denied([turn]) {
    expect(turn.tool_calls).toMatchObject([{ outcome: "unknown", evidence: "denied" }]);
    // Some end the turn there.
    expect([ANSWER, null]).toContain(turn.output);
  },
  blocked([turn]) {
    expect(turn).toMatchObject({ ...ANSWERED, tool_calls: [{ outcome: "failed", evidence: "blocked" }] });
  },
  "bad-request"([turn]) {
    expect(turn).toMatchObject({ outcome: "failed", output: null, tool_calls: [] });
    expect(turn.model_calls.at(-1)).toMatchObject({ outcome: "failed", error: expect.stringMatching(/refuses|400/) });
  },
};

export type Scenario = keyof typeof CHECKS;
export const SCENARIOS = Object.keys(CHECKS) as Scenario[];

/** `answered` is how many calls the model answered, at 100 and 10 tokens each. */
export function expectTurns(id: string, scenario: Scenario, turns, answered: number): void {
  expect(turns).toHaveLength(id === "codex" && scenario === "sub-agent" ? 2 : 1);
  expect(turns[0]).toMatchObject({ input: promptFor(scenario), kind: "user", complete: true });
  CHECKS[scenario](turns, id);
  // Claude Code asks for its title after the turn.
  const counted = id === "claude-code" && scenario === "denied" ? answered - 1 : answered;
  const total = (field: string) => turns.reduce((sum, { usage }) => sum + (usage?.[field] ?? 0), 0);
  expect([total("input_tokens"), total("output_tokens")]).toEqual([100 * counted, 10 * counted]);
}
