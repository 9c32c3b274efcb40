import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { capturesIn, loadCapture, turnsOf } from "../../../analysis/dialects/captures.ts";
import { startTestService, type TestService } from "../../../support/service.ts";
import { exported, outline, rateAll, recordScenario, sendCaptures } from "./support.ts";

let service: TestService;
let all: Awaited<ReturnType<typeof exported>>;

beforeAll(async () => {
  service = await startTestService();
  await sendCaptures(service);
  await rateAll(service, 1);
  // Captures of different frameworks share an agent and a conversation id.
  all = await exported(service, "trl-sft", { history: 0 });
});
afterAll(() => service.close());

const rowOf = ({ id }) => all.rows.find(({ trajectory_id }) => trajectory_id === id);
const callsIn = (row) => outline(row.completion).filter((line) => line.startsWith("calls"));

describe("framework captures", () => {
  test.each(capturesIn("shop"))("%s: parallel calls share a message, and the sub-agent's are absent", (name) => {
    const [turn] = turnsOf(loadCapture("shop", name).requests);
    const row = rowOf(turn);

    expect(outline(row.prompt)).toEqual(["system: You run a shop.", "user: Buy K-7 and track it."]);
    expect(callsIn(row)).toEqual([
      // Strands itself loses all but the last of parallel calls.
      name === "strands" ? "calls track_parcel" : "calls lookup_stock charge_card track_parcel",
      "calls ask_expert",
    ]);
    expect(row.completion[0].tool_calls[0].function.arguments).toEqual({ sku: "K-7" });
    expect(row.completion.at(-1)).toEqual({ role: "assistant", content: turn.output });
  });

  test("every call is followed by its reply, and every tool has OpenAI's shape", () => {
    expect(all.rows.length).toBeGreaterThan(50);
    for (const { completion, tools } of all.rows) {
      const asked = completion.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
      expect(completion.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual([...new Set(asked)]);
      for (const tool of tools ?? [])
        expect(tool).toMatchObject({ type: "function", function: { name: expect.any(String) } });
    }
  });

  test("a schema is found under Vercel's name for it", () => {
    const [turn] = turnsOf(loadCapture("shop", "vercel-ai-7").requests);
    expect(rowOf(turn).tools[0].function.parameters.properties).toHaveProperty("sku");
  });

  test("well-rated turns without content, or with cut content, are left out", () => {
    const silent = turnsOf(loadCapture("diagnostics-otel", "v2026.9-tools").requests);
    const [cut] = turnsOf(loadCapture("frameworks", "openinference-openai-long").requests);
    expect(all.leftOut.no_content).toContain(silent[0].id);
    expect(rowOf(cut)).toBeUndefined();
    expect(all.leftOut).not.toHaveProperty("unlinked_call");
  });
});

describe("the recorder's turns", () => {
  async function completionIn(agent: string) {
    await recordScenario(service, agent);
    await rateAll(service, 1, agent);
    const { rows } = await exported(service, "trl-sft", { agent });
    expect(rows).toHaveLength(1);
    return outline(rows[0].completion);
  }
  const answer = expect.stringMatching(/^assistant: ./);

  test.each([
    [
      "parallel",
      ["calls exec exec read", "tool: slow", "tool: (no output)\n\n(Command exited with code 2)", "tool: line one\n"],
    ],
    ["subagent", ["calls sessions_spawn", "tool: <long host text>"]],
    ["unknown-tool", ["calls no_such_tool", "tool: Tool no_such_tool not found"]],
    ["toolsearch-plain", ["calls p_plain", "tool: request noted"]],
    ["model-retry", []],
  ])("%s", async (scenario, steps) => {
    expect(await completionIn(scenario)).toEqual([...steps, answer]);
  });

  test("with content off nothing is exported", async () => {
    await recordScenario(service, "read-ok", false);
    const { rows, leftOut } = await exported(service, "atif", { agent: "read-ok" });
    expect([rows, Object.keys(leftOut)]).toEqual([[], ["no_content"]]);
  });

  test("OpenAI gets arguments as text", async () => {
    await completionIn("exec-exit-0");
    const [row] = (await exported(service, "openai", { agent: "exec-exit-0" })).rows;
    expect(Object.keys(row)).toEqual(["messages", "tools"]);
    expect(row.messages.slice(2, 4)).toEqual([
      {
        role: "assistant",
        tool_calls: [
          { id: "call_1", type: "function", function: { name: "exec", arguments: '{"command":"echo hello"}' } },
        ],
      },
      { role: "tool", tool_call_id: "call_1", content: "hello" },
    ]);
  });

  test("ATIF keeps an unscored turn, and says how each call ended", async () => {
    await recordScenario(service, "exec-exit-3");
    const [row] = (await exported(service, "atif", { agent: "exec-exit-3" })).rows;
    expect(row.steps.map(({ step_id, source }) => `${step_id} ${source}`)).toEqual([
      "1 system",
      "2 user",
      "3 agent",
      "4 agent",
    ]);
    expect(row.steps[2].tool_calls[0].extra).toMatchObject({ call_id: "call_6_0", outcome: "failed", exit_code: 3 });
    expect(row.extra).toMatchObject({ outcome: "ok", reward: null });
    expect((await exported(service, "atif", { agent: "exec-exit-3", min_reward: 0 })).rows).toEqual([]);
  });
});
