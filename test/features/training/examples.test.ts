import { expect, test } from "vitest";
import { DECLINED, spansOf, turn, WORKED } from "../../support/turns.ts";
import { trainingService, WEIGHTS } from "./support.ts";

const { service, op, addTasks, prepare, open } = await trainingService();

async function record(agent: string, ...told: object[]) {
  const turns = told.map((facts, at) => turn({ agent, prompt: "Be brief.", start: at * 2000, ...facts }));
  await service.send(spansOf(turns));
  await service.settled();
  return turns;
}

const rate = ({ id }, feedback: object) => op.call("/v1/feedback", { trajectory_id: id, ...feedback });
const calling = (name: string, given: object) => ({
  role: "assistant",
  tool_calls: [{ id: "c", type: "function", function: { name, arguments: JSON.stringify(given) } }],
});
const stepOf = ({ content, tool_calls }) => tool_calls?.[0].function.arguments ?? content;
const learnedIn = ({ messages }) => messages.filter(({ weight }) => weight).map(stepOf);

test("good turns are demonstrations, and mended calls and corrections are preferences", async () => {
  const [plain, rated, mended, corrected, disliked] = await record(
    "kinds",
    { asked: "Find 1", answer: "Found 1.", calls: [["find_order", { order: "1" }, WORKED]] },
    { asked: "Pay 2", answer: "It was declined.", calls: [["pay", { card: "4242" }, DECLINED]] },
    {
      asked: "Find #3",
      calls: [
        ["find_order", { order: "#3" }, { error: "no order #3" }],
        ["find_order", { order: "3" }, WORKED],
      ],
    },
    { asked: "When do you open?", answer: "Never." },
    { asked: "Tell a joke" },
    { asked: "Pay 6", calls: [["pay", { card: "4242" }, DECLINED]] },
    { asked: "What is 7?", talk: "t" },
    { asked: "No, that is wrong.", talk: "t", status: { code: 2 } },
  );
  await rate(rated, { score: 1 });
  await rate(corrected, { correction: "At nine." });
  await rate(disliked, { score: 0.6 });
  await prepare("kinds");
  const training = await open("kinds");
  const examples = await training.examples();

  expect(examples.map(({ kind, trajectory_id }) => [kind, trajectory_id])).toEqual([
    ["correction", corrected.id],
    ["mended_call", mended.id],
    ["good_turn", rated.id],
    ["good_turn", plain.id],
  ]);
  const pairs = examples.slice(0, 2).map(({ messages, rejected }) => [stepOf(messages.at(-1)), stepOf(rejected)]);
  expect(pairs).toEqual([
    ["At nine.", "Never."],
    [{ order: "3" }, { order: "#3" }],
  ]);
  expect(examples[1].messages.map(({ role }) => role)).toEqual(["system", "user", "assistant"]);
  expect(examples.slice(2).map(learnedIn)).toEqual([["It was declined."], [{ order: "1" }, "Found 1."]]);
  expect((await training.sources()).sort()).toEqual([plain, rated, mended, corrected].map(({ id }) => id).sort());
});

test("no example asks a holdout or validation task, shares its conversation or repeats another", async () => {
  const [, , , , , before, kept] = await record(
    "apart",
    { asked: "Unseen  3" },
    { asked: "Validated" },
    { asked: "First words", talk: "held" },
    { asked: "Ping" },
    { asked: "Ping", model: "other" },
    { asked: "Hello", answer: "Hi.", talk: "free", model: "other" },
    { asked: "Go on", talk: "free" },
  );
  await prepare("apart");
  await addTasks("apart", [
    { input: "Validated", split: "validation" },
    { input: "Other words", group: "held", split: "holdout" },
  ]);
  await op.approve(await op.propose("apart", { prompt: { text: "Be kind." } }));
  const all = await open("apart");
  const examples = await all.examples();
  expect(examples.map(({ messages }) => messages.at(-2).content)).toEqual(["Go on", "Hello", "Ping"]);
  expect(examples[0].messages[0].content).toMatch(/^Be brief\.\n\n<!-- spanwheel:release .*\nBe kind\./);
  expect(learnedIn(examples[0])).toEqual(["Hello to you"]);

  await op.call(`${all.path}/cancel`, {});
  const taught = await open("apart", { teacher: "gpt-4o", max_examples: 1 });
  expect((await taught.examples()).map(({ trajectory_id }) => trajectory_id)).toEqual([kept.id]);
  expect((await taught.sources()).sort()).toEqual([before.id, kept.id].sort());
});

test("only a try that does the work is learned, and no recording of the holdout answers it", async () => {
  const found = (order: string, state: string) => [["find_order", { order }, { ok: true, state }]];
  const [quoted] = await record(
    "tries",
    { asked: "Is 11 there?", calls: found("11", "shipped") },
    { asked: "unseen 1", calls: found("12", "secret") },
  );
  await prepare("tries");
  const task = (order: string) => ({
    id: order,
    input: `Where is ${order}?`,
    split: "train",
    calls: [{ name: "find_order", arguments: { order } }],
  });
  const idle = { id: "idle", input: "Do it", split: "train", no_failed_calls: true };
  await addTasks("tries", [task("11"), task("12"), task("13"), idle]);
  const training = await open("tries");
  training.answerWith((messages) => {
    const [order] = /\d+/.exec(messages[1].content);
    return messages.length > 2 || order === "13" ? { content: "Here." } : calling("find_order", { order });
  });
  const attempt = (task_id: string) => op.call(`${training.path}/tries`, { task_id, seed: 1 });

  expect((await op.get(`${training.path}/tasks`)).items.map(({ id }) => id).sort()).toEqual(["11", "12", "13"]);
  expect(learnedIn((await attempt("11")).example)).toEqual([{ order: "11" }, "Here."]);
  const { example } = await attempt("12");
  expect([learnedIn(example), example.messages.at(-1).role]).toEqual([[{ order: "12" }], "assistant"]);
  expect(await attempt("13")).toEqual({ score: 0, reason: null, example: null });
  expect(training.asked).toHaveLength(4);
  expect(JSON.stringify(training.asked)).not.toContain("secret");
  expect((await training.sources()).sort()).toEqual([quoted.id, "task:11", "task:12"].sort());

  const [holdout] = (await op.get("/v1/agents/tries/tasks?split=holdout")).items;
  await op.request("/v1/agents/tries/tasks/11", { method: "DELETE" });
  for (const task_id of ["idle", holdout.id, "11"])
    expect((await op.post(`${training.path}/tries`, { task_id, seed: 1 })).status).toBe(404);
});

test("a try can learn a tool that no recording has called", async () => {
  const tools = [{ type: "function", function: { name: "hours", parameters: {} } }];
  await record("unused", { ofModel: { "gen_ai.tool.definitions": JSON.stringify(tools) } });
  await prepare("unused");
  await addTasks("unused", [
    { id: "t", input: "Leeds?", split: "train", calls: [{ name: "hours", arguments: { city: "Leeds" } }] },
  ]);
  const training = await open("unused");
  training.answerWith(() => calling("hours", { city: "Leeds" }));
  expect(learnedIn((await op.call(`${training.path}/tries`, { task_id: "t", seed: 1 })).example)).toEqual([
    { city: "Leeds" },
  ]);
});

test("without conversation ids, a conversation is known by what was said in it", async () => {
  const after = (opening: string, asked: string) => {
    const sent = [opening, "Go on.", asked].map((content, at) => ({ role: at === 1 ? "assistant" : "user", content }));
    return {
      asked,
      ofModel: { "gen_ai.input.messages": JSON.stringify(sent) },
      calls: [["shop.find", { id: 1 }, WORKED]],
    };
  };
  await record("bare", after("unseen 2", "And then?"), after("Free", "What next?"));
  await prepare("bare");
  const training = await open("bare");
  const [example, ...others] = await training.examples();
  expect([example.messages[1].content, others]).toEqual(["Free", []]);
  expect([example.tools[0].function.name, example.messages[4].tool_calls[0].function.name]).toEqual([
    "shop_find",
    "shop_find",
  ]);

  const history = [{ role: "user", content: "Free" }];
  await addTasks("bare", [{ input: "Later still", history, split: "holdout", answer_contains: ["yes"] }]);
  const { cycle_id } = await op.call(`${training.path}/candidate`, WEIGHTS);
  expect((await service.store.cycles.plan(cycle_id)).splits.holdout).toHaveLength(10);
});
