import { afterAll, beforeAll, expect, test } from "vitest";
import { EXPORT_FORMATS } from "../../../../src/api/datasets.ts";
import { importTasks } from "../../../../src/features/tasks/index.ts";
import { SPANWHEEL } from "../../../../src/model/attributes.ts";
import { startTestService, type TestService } from "../../../support/service.ts";
import { ERROR, messages, result, START_MS } from "../../../support/spans.ts";
import { exported, outline, rate, recorderFor, turnSpans } from "./support.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

const [GOOD, BAD] = [{ score: 1 }, { score: 0 }];
const inConversation = (id: string) => ({ values: { "gen_ai.conversation.id": id } });
const withTool = (values: object) => ({ more: (t, start) => [t.tool(2, 1, "look", values, { start })] });
const ARGUMENTS = { "gen_ai.tool.call.arguments": "{}" };
const answerIn = (chat) => chat.at(-1).content;

test("only a whole, answered, well-rewarded turn is positive, and the manifest accounts for the rest", async () => {
  const agent = "mixed";
  const record = recorderFor(service, agent);
  const answered = { "gen_ai.output.messages": messages("assistant", "a") };
  const kept = await record("q", "a", GOOD);
  const expected = {
    no_reward: [await record("q", "a"), await record("q", "a", { comment: "fine" })].sort(),
    low_reward: [await record("q", "a", { score: 0.7 })],
    corrected: [await record("q", "a", { score: 1, correction: "b" })],
    no_answer: [await record("q", "a", GOOD, { fields: { status: ERROR } })],
    no_content: [
      await record(undefined, "a", GOOD),
      await record("q", undefined, GOOD),
      await record("q", "a", GOOD, withTool(ARGUMENTS)),
      await record("q", "a", GOOD, withTool(result("r"))),
    ].sort(),
    truncated: [await record("q", "a", GOOD, { values: { [SPANWHEEL.truncated]: true } })],
    incomplete: [await record("q", "a", GOOD, { values: { [SPANWHEEL.droppedSpans]: 1 } })],
    malformed_call: [await record("q", "a", GOOD, withTool({ "gen_ai.tool.call.arguments": "{oops", ...result("r") }))],
    not_text: [await record("q", "a", GOOD, withTool({ ...ARGUMENTS, ...result({ content: [{ type: "image" }] }) }))],
    unlinked_call: [
      await record("q", "a", GOOD, {
        more: (t, start) => [
          t.tool(2, 1, "look", { ...ARGUMENTS, ...result("r") }, { start }),
          t.model(3, 1, answered, { start: start + 50 }),
        ],
      }),
    ],
    rollout: [await record("q", "a", GOOD, { values: { [SPANWHEEL.kind]: "rollout" } })],
    sub_agent: [await record("q", "a", GOOD, { values: { [SPANWHEEL.kind]: "subagent" } })],
  };

  for (const format of ["trl-sft", "openai"] as const) {
    const { manifest, leftOut } = await exported(service, format, { agent });
    expect(leftOut).toEqual(expected);
    expect(manifest).toMatchObject({ turns_read: 17, turns_used: 1, examples: 1 });
  }
  const { rows } = await exported(service, "trl-unpaired", { agent });
  expect(rows.map((row) => [row.trajectory_id, answerIn(row.completion), row.label])).toEqual([
    [expected.corrected[0], "b", true],
    [expected.corrected[0], "a", false],
    [kept, "a", true],
  ]);
  expect((await exported(service, "trl-sft", { agent, min_reward: 0.7 })).rows).toHaveLength(2);
});

test("a model call that a tool makes for itself is not the agent's", async () => {
  const says = (text: string) => ({ "gen_ai.output.messages": messages("assistant", text) });
  await recorderFor(service, "nested")("q", "a", GOOD, {
    more: (t, start) => [
      t.tool(2, 1, "summarise", { ...ARGUMENTS, ...result("short") }, { start }),
      t.model(3, 2, says("inner"), { start }),
      t.tool(4, 2, "fetch", {}, { start }),
    ],
  });
  const { rows } = await exported(service, "trl-sft", { agent: "nested" });
  expect(outline(rows[0].completion)).toEqual(["calls summarise", "tool: short", "assistant: a"]);
});

test("earlier turns are whole in the prompt, and are not trained on", async () => {
  const agent = "chat";
  const record = recorderFor(service, agent);
  const long = "x".repeat(500);
  await record("first", long, BAD, inConversation("c"));
  await record("second", "sure?", undefined, inConversation("c"));
  await record("yes", "done", GOOD, inConversation("c"));
  await record("later", "no", undefined, inConversation("c"));

  const [{ messages: chat }] = (await exported(service, "openai", { agent })).rows;
  expect(chat.map(({ content, weight }) => [content, weight])).toEqual([
    ["first", undefined],
    [long, 0],
    ["second", undefined],
    ["sure?", 0],
    ["yes", undefined],
    ["done", undefined],
  ]);
  const [{ prompt }] = (await exported(service, "trl-sft", { agent, history: 1 })).rows;
  expect(outline(prompt)).toEqual(["user: second", "assistant: sure?", "user: yes"]);
});

test("pairs come from corrections and from different answers to one input", async () => {
  const agent = "pairs";
  const record = recorderFor(service, agent);
  await record("Capital?", "best", GOOD);
  await record(" capital? ", "worst", BAD);
  await record("Capital?", "good", { score: 0.9 });
  await record("Capital?", "poor", { score: 0.3 });
  await record("Sum?", "5", { correction: "4" }, withTool({ ...ARGUMENTS, ...result("4") }));
  await record("Earlier", "context", undefined, inConversation("c"));
  const unpaired = [
    await record("Capital?", "in another context", BAD, inConversation("c")),
    await record("Capital?", "worst", { score: 0.1 }),
    ...[await record("Tie?", "a", GOOD), await record("Tie?", "b", GOOD)],
    ...[await record("Same?", "a", GOOD), await record("Same?", "a", BAD)],
    ...[await record("Both bad?", "a", { score: 0.4 }), await record("Both bad?", "b", BAD)],
  ];
  const repeated = await record("Echo?", "a", { correction: "a " });

  const { rows, leftOut, manifest } = await exported(service, "trl-preference", { agent });
  expect(rows.map(({ chosen, rejected }) => [answerIn(chosen), answerIn(rejected)])).toEqual([
    ["4", "5"],
    ["best", "worst"],
    ["good", "poor"],
  ]);
  expect(outline(rows[0].prompt)).toEqual(["user: Sum?", "calls look", "tool: 4"]);
  expect(leftOut).toMatchObject({ no_pair: unpaired.sort(), same_correction: [repeated] });
  expect(manifest).toMatchObject({ turns_used: 5, examples: 3 });
});

test("nothing that touches a holdout task is in any format", async () => {
  const agent = "gated";
  const record = recorderFor(service, agent);
  const day = new Date(START_MS).toISOString().slice(0, 10);
  const tasks = [
    { id: "h1", input: "The SECRET question", split: "holdout", group: "held" },
    { id: "h2", input: "another", split: "holdout", group: `endless@${day}` },
    { id: "t1", input: "open", split: "train" },
  ];
  await importTasks(
    service.store,
    agent,
    tasks.map((value) => ({ place: value.id, value })),
  );
  const held = [
    await record("the secret  question", "leak", GOOD, inConversation("elsewhere")),
    await record("and then?", "leak", GOOD, inConversation("elsewhere")),
    await record("unrelated", "leak", GOOD, inConversation("held")),
    await record("that day", "leak", GOOD, inConversation("endless")),
    await record("reworded", "leak", GOOD, { values: { [SPANWHEEL.kind]: "rollout", [SPANWHEEL.taskId]: "h1" } }),
  ];
  await record("open", "fine", GOOD);
  await record("open", "poor", BAD);

  for (const format of EXPORT_FORMATS) {
    const { rows, leftOut, manifest } = await exported(service, format, { agent, rollouts: true });
    expect(leftOut.holdout).toEqual(held.toSorted());
    expect(JSON.stringify(rows)).toContain("fine");
    expect(JSON.stringify(rows)).not.toContain("leak");
    expect(manifest.holdout_tasks).toBe(2);
  }
  const other = await recorderFor(service, "other")("the secret question", "leak", GOOD);
  expect((await exported(service, "trl-sft")).leftOut.holdout).toContain(other);
});

test("rollouts, when asked for, have their campaign scores as rewards", async () => {
  const agent = "trainee";
  const rollout = (output: string) =>
    recorderFor(service, agent)("q", output, undefined, { values: { [SPANWHEEL.kind]: "rollout" } });
  const [won, lost, unscored] = [await rollout("won"), await rollout("lost"), await rollout("unscored")];
  await service.store.cycles.addRolloutScores(
    agent,
    new Map([
      [won, 1],
      [lost, 0],
    ]),
  );

  expect((await exported(service, "trl-preference", { agent })).rows).toEqual([]);
  const { rows, leftOut } = await exported(service, "trl-preference", { agent, rollouts: true });
  expect(rows).toMatchObject([{ trajectory_id: won, rejected_trajectory_id: lost }]);
  expect(leftOut).toEqual({ no_reward: [unscored] });
});

test("an export spans pages, lists a bounded number of ids, and keeps to its time range", async () => {
  const agent = "many";
  const turns = Array.from({ length: 230 }, (_, index) => turnSpans(`q${index}`, "a"));
  await service.send(
    turns.flatMap(({ spans }) => spans),
    { "service.name": agent },
  );
  for (const index of [0, 10, 229]) await rate(service, turns[index].id, GOOD);
  const startOf = (index: number) => new Date(Number(turns[index].spans[0].startTimeUnixNano.slice(0, -6)));

  const { manifest, leftOut } = await exported(service, "trl-sft", { agent });
  expect(manifest).toMatchObject({ turns_read: 230, examples: 3, left_out: [{ count: 227 }] });
  expect(leftOut.no_reward).toHaveLength(100);
  const { rows } = await exported(service, "trl-sft", { agent, from: startOf(10), to: startOf(229) });
  expect(rows.map(({ trajectory_id }) => trajectory_id)).toEqual([turns[10].id]);
});

test("half of a surrogate pair is replaced, and text that only spells one is kept", async () => {
  await recorderFor(service, "odd")(
    "q",
    "a",
    { correction: "b" },
    withTool({ "gen_ai.tool.call.arguments": JSON.stringify({ a: "\ud83d \\ud83d 😀" }), ...result("r") }),
  );
  const { rows } = await exported(service, "trl-preference", { agent: "odd" });
  expect(rows[0].prompt[1].tool_calls[0].function.arguments).toEqual({ a: "\ufffd \\ud83d 😀" });
});
