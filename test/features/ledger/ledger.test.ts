import { expect, test } from "vitest";
import { spansOf, turn } from "../../support/turns.ts";
import { trainingService, WEIGHTS } from "../training/support.ts";

const { service, op, addTasks, prepare, open } = await trainingService();
const { weights_digest } = WEIGHTS;

async function record(agent: string, ...told: object[]) {
  const turns = told.map((facts, at) => turn({ agent, start: at * 2000, ...facts }));
  await service.send(spansOf(turns));
  await service.settled();
  return turns;
}

async function exported(format: string, agent: string) {
  const text = await (await op.request(`/v1/exports/${format}?agent=${agent}&manifest=true`)).text();
  const { id } = JSON.parse(text.trim().split("\n").at(-1)).manifest;
  const sources = id && (await op.get(`/v1/ledger/${id}/sources`)).items.map((source) => source.id).sort();
  return { id, sources };
}

const rate = ({ id }, score: number) => op.call("/v1/feedback", { trajectory_id: id, score });
const idsOf = (...turns) => turns.map(({ id }) => id).sort();

test("an export lists the turns in its rows and their prompts, and a preview lists none", async () => {
  const [earlier, good, best, worst, alone] = await record(
    "rows",
    { asked: "One", talk: "c" },
    { asked: "Two", talk: "c" },
    { asked: "Hours?", answer: "Nine." },
    { asked: "Hours?", answer: "Never." },
    { asked: "Other" },
  );
  expect((await exported("trl-sft", "rows")).id).toBeNull();
  await Promise.all([rate(good, 1), rate(best, 1), rate(worst, 0), rate(alone, 0)]);
  expect(await op.get("/v1/exports/trl-sft/manifest?agent=rows")).toMatchObject({ id: null, examples: 2 });
  expect((await op.get("/v1/ledger?agent=rows")).items).toEqual([]);

  expect((await exported("trl-sft", "rows")).sources).toEqual(idsOf(earlier, good, best));
  const pairs = await exported("trl-preference", "rows");
  expect(pairs.sources).toEqual(idsOf(best, worst));
  expect((await op.get(`/v1/ledger?trajectory_id=${worst.id}`)).items).toMatchObject([
    { id: pairs.id, kind: "export", name: "trl-preference", created_by: op.name, sources: 2 },
  ]);
});

test("tasks that are made after an export stay out of the holdout of the model that learned from it", async () => {
  const [seen] = await record("late", { asked: "Seen", talk: "c" });
  await rate(seen, 1);
  const { id } = await exported("openai", "late");
  await prepare("late");
  await addTasks("late", [{ input: "Its next words", group: "c", split: "holdout", answer_contains: ["yes"] }]);
  const model = { name: "tuned", base_url: "http://127.0.0.1:9/v1", weights_digest };
  const candidate = (await op.propose("late", { model })).id;
  const holdoutSize = async () => {
    const cycle = await op.call("/v1/agents/late/cycles", { candidate });
    await op.call(`/v1/cycles/${cycle.id}/cancel`, {});
    return (await service.store.cycles.plan(cycle.id)).splits.holdout.length;
  };
  expect(await holdoutSize()).toBe(11);
  await op.call(`/v1/ledger/${id}/models`, { agent: "late", name: "tuned", weights_digest });
  expect(await holdoutSize()).toBe(10);

  // What is trained from those weights has seen the same.
  const training = await open("late", { base_digest: weights_digest });
  const next = { ...WEIGHTS, weights_digest: `sha256:${"12".repeat(32)}` };
  const { cycle_id } = await op.call(`${training.path}/candidate`, next);
  expect((await service.store.cycles.plan(cycle_id)).splits.holdout).toHaveLength(10);
});

test("erasing a user names what learned from them, and cancels a training that still does", async () => {
  const [ada, bob] = await record("gone", { asked: "Ada's", user: "ada" }, { asked: "Bob's", user: "bob" });
  await prepare("gone");
  const training = await open("gone");
  await training.examples();
  const erase = (id: string, dry_run = false) => op.call("/v1/erasures", { type: "user", id, dry_run });

  expect((await erase("nobody")).learned_by).toEqual([]);
  expect((await op.get(training.path)).ending).toBeNull();
  await op.call(`${training.path}/candidate`, { ...WEIGHTS, weights_digest: `sha256:${"34".repeat(32)}` });
  const named = [{ id: training.id, models: [{ name: "gone-343434343434" }] }];
  expect((await erase("ada", true)).learned_by).toMatchObject(named);
  expect(await training.sources()).toContain(ada.id);
  expect((await erase("ada")).learned_by).toMatchObject(named);

  expect(await training.sources()).toEqual([bob.id]);
  expect((await op.get("/v1/ledger?agent=gone")).items).toMatchObject([{ sources: 1, erased: 1 }]);
  expect((await op.get(training.path)).ending).toMatchObject({ status: "cancelled" });
});
