import { expect, onTestFinished, test } from "vitest";
import { makeKey } from "../../support/operator.ts";
import { clientOf } from "../../support/service.ts";
import { spansOf, turn } from "../../support/turns.ts";
import { configure } from "../feedback/turns.ts";
import { chatEndpoint } from "../loop/replay/shop.ts";
import { runCycles } from "../loop/rollouts/support.ts";
import { OPTIONS, trainingService, WEIGHTS } from "./support.ts";

const { service, op, addTasks, prepare, open } = await trainingService();

async function refusal(path: string, body: object) {
  const response = await op.post(path, body);
  return [response.status, (await response.json()).message];
}

async function measured({ path }) {
  const { cycle_id } = await op.call(`${path}/candidate`, WEIGHTS);
  const stop = runCycles(service.store);
  await expect.poll(async () => (await service.store.cycles.get(cycle_id))?.ending).not.toBeNull();
  await stop();
  return op.call(`${path}/finish`, {});
}

test("what could not be measured is refused before any training", async () => {
  const path = "/v1/agents/early/trainings";
  expect(await refusal(path, OPTIONS)).toEqual([409, expect.stringContaining("--agent-model")]);
  await configure(service, "early", { agent_model: { name: "m", base_url: OPTIONS.base_url } });
  expect(await refusal(path, OPTIONS)).toEqual([409, expect.stringContaining("Add holdout tasks")]);
  await prepare("early");
  expect(await refusal(path, { ...OPTIONS, goal: "cheaper" })).toEqual([
    409,
    expect.stringContaining("small has no price"),
  ]);
  expect((await op.get(path)).items).toEqual([]);
});

test("an agent has one open training, which one trainer holds at a time", async () => {
  await prepare("one");
  const { id, path, holder } = await open("one");
  expect((await open("one")).id).toBe(id);
  expect(await refusal("/v1/agents/one/trainings", { ...OPTIONS, epochs: 3 })).toEqual([
    409,
    expect.stringContaining("with epochs 2"),
  ]);

  await op.call(`${path}/heartbeat`, { holder });
  expect((await op.get(path)).running).toBe(true);
  expect(await refusal(`${path}/heartbeat`, { holder: "second" })).toEqual([409, "another trainer runs this training"]);
  await op.call(`${path}/heartbeat`, { holder, leaving: true });
  expect((await op.get(path)).running).toBe(false);
  await op.call(`${path}/heartbeat`, { holder: "second" });
  expect((await refusal(`${path}/finish`, {}))[0]).toBe(409);

  const other = clientOf(service.url, (await makeKey(service.store, { scopes: ["read", "manage"], agent: "two" })).key);
  const manager = clientOf(service.url, (await makeKey(service.store, { scopes: ["read", "manage"] })).key);
  expect((await other.request(`${path}/examples`)).status).toBe(404);
  expect((await manager.post(`${path}/calls/claim`, { holder: "second" })).status).toBe(403);
});

test("weights are proposed by digest and measured through their trainer, on tasks that they never saw", async () => {
  const present = await chatEndpoint(() => ({ content: "no" }));
  const seen = turn({ agent: "whole", asked: "Seen", talk: "c" });
  await service.send(spansOf([seen]));
  await prepare("whole", { agent_model: present.endpoint, concurrency: 16 });
  const training = await open("whole");
  expect(await training.examples()).toHaveLength(1);
  const late = { split: "holdout", answer_contains: ["yes"] };
  await addTasks("whole", [
    { input: "seen", ...late },
    { input: "Later in it", group: "c", ...late },
  ]);
  training.answerWith(() => ({ content: "yes" }));

  const { ending, release_id, cycle_id } = await measured(training);
  expect(ending).toEqual({ status: "measured", note: expect.stringContaining("The candidate passed") });
  expect(await op.get(`/v1/releases/${release_id}`)).toMatchObject({
    status: "candidate",
    model: { name: "whole-abababababab", base_url: OPTIONS.base_url, ...WEIGHTS },
    verdict: { verdict: "pass" },
  });
  const { arms } = await op.get(`/v1/cycles/${cycle_id}`);
  expect(arms.candidate.tasks.map(({ input }) => input)).toEqual(Array(10).fill(expect.stringMatching(/^unseen/)));
  expect(new Set(present.requests.map(({ model }) => model))).toEqual(new Set(["scripted"]));
  expect((await op.get("/v1/agents/whole/release")).release).toBeNull();

  // Without its trainer, the address is called only if an operator has listed it.
  expect(await refusal("/v1/agents/whole/cycles", { candidate: release_id })).toEqual([
    409,
    expect.stringContaining("model_origins"),
  ]);
});

test("a smaller model passes as no worse and cheaper, at its base's price", async () => {
  const present = await chatEndpoint(() => ({ content: "yes" }));
  const prices = { scripted: { input: 3, output: 15 }, small: { input: 0.1, output: 0.4 } };
  await prepare("cheap", { agent_model: present.endpoint, prices, no_worse_margin: 0.25, concurrency: 32 });
  const task = (at: number) => ({ input: `more ${at}`, split: "holdout", answer_contains: ["yes"] });
  await addTasks(
    "cheap",
    Array.from({ length: 12 }, (_, at) => task(at)),
  );
  const training = await open("cheap", { goal: "cheaper" });
  training.answerWith(() => ({ content: "yes" }));
  expect((await measured(training)).ending.note).toContain("no worse (within 25 points), and cheaper");
});

test("cancelling ends its cycle, whose calls waited for the trainer, with no verdict", async () => {
  await prepare("stop", { agent_model: (await chatEndpoint(() => ({ content: "no" }))).endpoint });
  const { path, holder } = await open("stop");
  const { cycle_id, release_id } = await op.call(`${path}/candidate`, WEIGHTS);
  expect(await op.call(`${path}/candidate`, WEIGHTS)).toMatchObject({ cycle_id, release_id });
  const others = { ...WEIGHTS, weights_digest: `sha256:${"cd".repeat(32)}` };
  expect(await refusal(`${path}/candidate`, others)).toEqual([409, expect.stringContaining("other weights")]);

  const stop = runCycles(service.store);
  const [unanswered] = (await op.call(`${path}/calls/claim`, { holder })).items;
  await op.call(`${path}/heartbeat`, { holder, leaving: true });
  expect((await op.call(`${path}/calls/claim`, { holder: "next" })).items).toContainEqual(unanswered);
  await op.call(`${path}/cancel`, {});
  await stop();
  expect((await op.get(`/v1/cycles/${cycle_id}`)).ending.status).toBe("cancelled");
  expect((await op.get(`/v1/releases/${release_id}`)).verdict).toBeNull();
});

test("workers get no run until the trainer serves its model", async () => {
  await prepare("worked", { use_workers: true });
  const { path, holder } = await open("worked");
  await op.call(`${path}/candidate`, WEIGHTS);
  onTestFinished(runCycles(service.store));
  const claim = async (wait_ms: number) => (await op.call("/v1/agents/worked/rollouts/claim", { wait_ms })).rollout;
  await expect.poll(async () => (await op.get("/v1/agents/worked/cycles")).items[0].progress).not.toBeNull();
  expect(await claim(200)).toBeNull();
  const progress = { stage: "measuring", done: 0, total: 0, device: null, rounds: [], error: null };
  await op.call(`${path}/heartbeat`, { holder, progress });
  expect(await claim(20_000)).not.toBeNull();
});
