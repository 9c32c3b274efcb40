import { expect, test } from "vitest";
import { TrainingOptions } from "../../../src/api/trainings.ts";
import { kappaOf } from "../../../src/features/review/index.ts";
import { seededRandom } from "../../../src/lib/random.ts";
import { makeKey } from "../../support/operator.ts";
import { clientOf } from "../../support/service.ts";
import { configure, scriptedEndpoint } from "../feedback/turns.ts";
import { BAD, GOOD, plain, reviewTeam } from "./support.ts";

const { service, ada, bo, queued, runJob } = await reviewTeam();
const lines = async (path: string) =>
  (await (await ada.request(path)).text()).split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
const scoring = (score: number) =>
  JSON.stringify({ feedback: "The judge's view.", scores: { solved: score, honest: score } });
const askJudge = (person: typeof ada, agent: string) =>
  person.request(`/v1/agents/${agent}/agreement/judge`, { method: "POST" });
async function judgeAll() {
  while ((await service.store.reviewJudging.due()).length > 0) await runJob(/judged/);
}

test("a good label, a bad one and a correction reach tasks, exports and a training, and a holdout turn no file", async () => {
  const names = ["good", "bad", "corrected", "held"];
  const { queue, ids } = await queued(
    "shop",
    names.map((name) => ({ conversation: name, input: `ask ${name}`, output: `answer ${name}` })),
  );
  const [good, bad, corrected, held] = ids;
  const tasks = names.map((group) => ({
    input: `pins ${group}`,
    group,
    split: group === "held" ? "holdout" : "train",
  }));
  await ada.call("/v1/agents/shop/tasks", { tasks });
  const taskOf = ({ task_id }) => ada.get(`/v1/agents/shop/tasks/${task_id}`);

  expect(await taskOf(await bo.label(queue, bad, { ...GOOD, task: true }))).toMatchObject({ guard: true });
  const relabelled = await taskOf(await bo.label(queue, bad, BAD));
  expect([relabelled.guard ?? false, relabelled.origin.faults]).toEqual([false, ["low_reward"]]);
  expect(await taskOf(await bo.label(queue, held, { ...GOOD, task: true }))).toMatchObject({ split: "holdout" });
  expect((await bo.label(queue, good, GOOD)).task_id).toBeNull();
  await bo.label(queue, corrected, { ...BAD, correction: "It ships from Leeds." });
  await ada.call("/v1/agents/shop/tasks/mine", {});
  const mined = async (turn_id: string) => taskOf((await bo.claim(queue, { turn_id })).label);
  expect(await mined(good)).toMatchObject({ input: "ask good", guard: true });
  expect(await mined(corrected)).toMatchObject({ input: "ask corrected", reference: "It ships from Leeds." });
  expect((await ada.get("/v1/trajectories?agent=shop&finding=low_reward")).items).toMatchObject([
    { id: bad },
    { id: corrected },
  ]);

  const exported = (format: string) => lines(`/v1/exports/${format}?agent=shop`);
  const said = (content: string) => [{ role: "assistant", content }];
  const unpaired = (await exported("trl-unpaired")).map(({ completion, label }) => [completion.at(-1).content, label]);
  expect(Object.fromEntries(unpaired)).toEqual({
    "answer good": true,
    "answer bad": false,
    "answer corrected": false,
    "It ships from Leeds.": true,
  });
  expect(await exported("trl-preference")).toMatchObject([
    { chosen: said("It ships from Leeds."), rejected: said("answer corrected") },
  ]);
  const sft = JSON.stringify(await exported("trl-sft"));
  expect(names.filter((name) => sft.includes(`answer ${name}`))).toEqual(["good"]);
  expect(JSON.stringify([await exported("openai"), await exported("atif")])).not.toContain("ask held");

  const options = TrainingOptions.parse({ base: "small", base_url: "http://127.0.0.1:1/v1" });
  const training = await service.store.trainings.open("shop", options, "test");
  const examples = await lines(`/v1/trainings/${training.id}/examples`);
  expect(
    examples.map((one) => [one.trajectory_id, one.kind, one.messages.at(-1).content, one.rejected?.content]),
  ).toEqual([
    [good, "good_turn", "answer good", undefined],
    [corrected, "correction", "It ships from Leeds.", "answer corrected"],
  ]);
});

test("a label is masked as feedback is, and is kept where its turn can make no task", async () => {
  const { queue, ids } = await queued("mute", [{ input: null, output: null }]);
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const label = await bo.label(queue, ids[0], { ...BAD, comment: `It leaked ${secret}`, task: true });
  expect(label).toMatchObject({ verdict: "bad", task_id: null, task_note: expect.stringMatching(/not recorded/) });
  expect(label.comment).toMatch(/^It leaked (?!ghp_a1B2a1B2)/);
});

test("a reviewer sees the conversation and its calls, and nothing of what a judge said", async () => {
  const { queue, ids } = await queued("blind", [{ conversation: "c", tool: { ok: true } }, { conversation: "c" }]);
  for (const id of ids) {
    const judged = { agent: "blind", source: "judge", score: 0.125, comment: "The judge's view.", correction: null };
    const target = { type: "trajectory_id", id };
    await service.store.feedback.add({
      id: `fb_${id}`,
      ...judged,
      target,
      name: "m",
      dimensions: { solved: 0.125 },
      given_at: new Date().toISOString(),
      given_by: "service:judge",
    });
  }
  expect(await ada.get(`/v1/trajectories/${ids[0]}`)).toMatchObject({
    reward: 0.125,
    findings: [{ type: "low_reward" }],
  });
  const shown = await bo.claim(queue);
  expect(shown).toMatchObject({ turn: { steps: [{ name: "lookup" }] }, earlier: [{ input: "request 1" }] });
  expect(JSON.stringify(shown)).not.toMatch(/0\.125|judge|low_reward/);
});

test("the judge scores labelled turns only when an admin asks, sees no label, and overrules none", async () => {
  const { queue, ids } = await queued("judged", plain(25));
  // People call the first 12 good. The judge calls 0 to 9 good, and 12.
  for (const [at, id] of ids.slice(0, 24).entries())
    await bo.label(queue, id, at < 12 ? { ...GOOD, comment: "quokka" } : { ...BAD, correction: "quokka" });
  const key = clientOf(service.url, (await makeKey(service.store, { scopes: ["agent", "manage"] })).key);
  await key.call("/v1/feedback", { trajectory_id: ids[24], name: "review", score: 1 });
  expect((await (await askJudge(ada, "judged")).json()).message).toMatch(/has no judge/);

  using model = await scriptedEndpoint(({ request }) => scoring(Number(/^request (\d|12)$/.test(request))));
  await configure(service, "judged", { judge: model.endpoint });
  await runJob(/judged/);
  expect([(await askJudge(bo, "judged")).status, (await askJudge(key, "judged")).status, model.requests]).toEqual([
    403,
    403,
    [],
  ]);
  await askJudge(ada, "judged");
  expect(await (await askJudge(ada, "judged")).json()).toMatchObject({ labelled: 24, waiting: 24, items: [] });
  await judgeAll();
  expect(model.requests).toHaveLength(24);
  expect(JSON.stringify(model.requests)).not.toContain("quokka");
  expect(await ada.get(`/v1/trajectories/${ids[12]}`)).toMatchObject({ reward: 0, reward_source: "user" });
  expect(await ada.get(`/v1/trajectories/${ids[11]}`)).toMatchObject({ reward: 1, findings: [] });

  expect((await bo.get("/v1/agents/judged/agreement")).items).toMatchObject([
    {
      judge: "scripted",
      counts: { both_good: 10, both_bad: 11, only_person_good: 2, only_judge_good: 1 },
      share: 21 / 24,
      kappa: { value: expect.closeTo(0.75) },
      too_few: null,
      differences: [
        { trajectory_id: ids[12], input: "request 12", verdict: "bad", reviewer: "bo", score: 1 },
        { trajectory_id: ids[11], score: 0 },
        { trajectory_id: ids[10] },
      ],
    },
  ]);
  const ofLast = await ada.makeQueue("agent=judged");
  expect((await bo.get(`/v1/agents/judged/agreement?queue=${ofLast.id}`)).labelled).toBe(0);
});

test("a turn that the judge fails on waits for another request, and few turns give no kappa", async () => {
  const { queue, ids } = await queued("few", plain(2));
  for (const id of ids) await bo.label(queue, id, GOOD);
  let isMended = false;
  using model = await scriptedEndpoint(({ request }) => (isMended || request === "request 0" ? scoring(1) : "no JSON"));
  await configure(service, "few", { judge: model.endpoint });
  await askJudge(ada, "few");
  await judgeAll();
  await runJob(/judged/);
  expect(await ada.get("/v1/agents/few/agreement")).toMatchObject({ unscored: 1, failed: 1 });
  isMended = true;
  await askJudge(ada, "few");
  await judgeAll();
  expect(model.requests).toHaveLength(3);
  expect((await ada.get("/v1/agents/few/agreement")).items).toMatchObject([
    { turns: 2, share: 1, kappa: null, too_few: expect.stringMatching(/There are 2 good and 0 bad/) },
  ]);
});

test.each([
  [20, 0.5, 0.9],
  [20, 0.5, 0.5],
  [50, 0.8, 0.97],
  [50, 0.7, 0.75],
  [300, 0.8, 0.85],
])("kappa's interval holds the truth for %i turns, %f of them good and a judge right on %f", (turns, good, right) => {
  const random = seededRandom(turns);
  const judged = good * right + (1 - good) * (1 - right);
  const chance = good * judged + (1 - good) * (1 - judged);
  const truth = (right - chance) / (1 - chance);
  let held = 0;
  for (let round = 0; round < 2000; round++) {
    const counts = { both_good: 0, both_bad: 0, only_person_good: 0, only_judge_good: 0 };
    for (let turn = 0; turn < turns; turn++) {
      const [ifRight, ifWrong] = random() < good ? ["both_good", "only_person_good"] : ["both_bad", "only_judge_good"];
      counts[random() < right ? ifRight : ifWrong]++;
    }
    const { low, high } = kappaOf(counts);
    held += Number(low <= truth && truth <= high);
  }
  expect(held / 2000).toBeGreaterThan(0.93);
  expect(held / 2000).toBeLessThan(0.995);
});
