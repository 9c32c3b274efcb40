// The model is scripted, and says that each call took 110 tokens.
import { expect, test } from "vitest";
import { makeKey, signedInOperator } from "../../support/operator.ts";
import { clientOf } from "../../support/service.ts";
import { configure } from "../feedback/turns.ts";
import { chatEndpoint, recordShop } from "../loop/replay/shop.ts";
import { measuringCycle, runCycles } from "../loop/rollouts/support.ts";
import { limit, start } from "./support.ts";

async function replaying(answer = () => ({ content: "right" })) {
  const [service, { endpoint, requests }] = [await start(), await chatEndpoint(answer)];
  await configure(service, "shop", { agent_model: endpoint, concurrency: 1, repeats: 1 });
  return { service, requests, op: await signedInOperator(service.url, service.store) };
}

async function endingOf({ store }, { id }: { id: string }) {
  const stop = runCycles(store);
  await expect.poll(async () => (await store.cycles.get(id)).ending, { interval: 20 }).not.toBeNull();
  await stop();
  return (await store.cycles.get(id)).ending;
}

test.each([
  ["rollouts", 7, "7 rollouts"],
  ["model_tokens", 700, "700 model tokens"],
])(
  "a cycle that runs out of %s stops without a verdict, and leaves the holdout unspent",
  async (quota, most, words) => {
    const { service, op, requests } = await replaying();
    await limit(service, { [quota]: most });
    expect(await endingOf(service, await measuringCycle(op, "shop"))).toMatchObject({
      status: "not_scored",
      result: null,
      note: expect.stringContaining(`spent none of the holdout: this project has used its quota of ${words} a day`),
    });
    expect(await op.get("/v1/usage")).toMatchObject({ rollouts: 7, model_tokens: 770 });
    expect(requests).toHaveLength(7);

    await limit(service, {});
    const again = await endingOf(service, await measuringCycle(op, "shop"));
    expect(again).toMatchObject({ status: "measured", result: { holdout: { attempt: 1 } } });
    expect(await op.get("/v1/usage")).toMatchObject({ rollouts: requests.length, model_tokens: 110 * requests.length });
  },
);

test("a worker's run counts once, though it is reported twice and its cycle is resumed before it was kept", async () => {
  const service = await start();
  await configure(service, "shop", { concurrency: 20, repeats: 1 });
  const op = await signedInOperator(service.url, service.store);
  const worker = clientOf(service.url, (await makeKey(service.store, { scopes: ["worker"] })).key);
  let runs = 0;
  async function workUntil(isDone: () => unknown) {
    while (!(await isDone())) {
      const { rollout } = await worker.call("/v1/agents/shop/rollouts/claim", { wait_ms: 20 });
      if (!rollout) continue;
      const { id, lease } = rollout;
      runs++;
      for (const _ of [1, 2]) await worker.call(`/v1/rollouts/${id}/report`, { lease, output: "right" });
    }
  }
  const cycle = await measuringCycle(op, "shop");
  // As if the process died each time between counting a run and keeping it.
  const { cycles } = service.store;
  const forgetting = (...where) => {
    const storage = cycles.storage(...where);
    return { ...storage, set: async (key, value) => key.startsWith("run/") || storage.set(key, value) };
  };
  const stop = runCycles({ ...service.store, cycles: { ...cycles, storage: forgetting } });
  await workUntil(() => runs === 5);
  await expect.poll(async () => (await op.get("/v1/usage")).rollouts).toBe(5);
  await stop();

  runCycles(service.store);
  await workUntil(async () => (await cycles.get(cycle.id)).ending);
  expect((await cycles.get(cycle.id)).ending.status).toBe("measured");
  expect(await op.get("/v1/usage")).toMatchObject({ rollouts: runs, model_tokens: 0 });
});

test("workers are given nothing while their spans would be refused", async () => {
  const service = await start();
  await limit(service, { spans: 0 });
  const cycle = await measuringCycle(await signedInOperator(service.url, service.store), "shop");
  expect(await endingOf(service, cycle)).toMatchObject({ note: expect.stringContaining("quota of 0 spans") });
});

test("a try and a draft count, and past the quota are refused before the model is called", async () => {
  const content = JSON.stringify({ tasks: [{ input: "Where is order 7?", tools: ["find_order"] }] });
  const { service, op, requests } = await replaying(() => ({ content }));
  await recordShop({ ...service, send: op.send }, "shop", 3);
  const [{ id }] = (await op.get("/v1/trajectories")).items;
  const paths = [`/v1/trajectories/${id}/try`, "/v1/agents/shop/tasks/draft"];
  await limit(service, { model_tokens: 220 });
  for (const path of paths) await op.call(path, {});
  for (const path of paths) {
    const refusal = await op.post(path, {});
    expect([refusal.status, (await refusal.json()).error]).toEqual([429, "over_quota"]);
  }
  expect(await op.get("/v1/usage")).toMatchObject({ rollouts: 1, model_tokens: 220 });
  expect(requests).toHaveLength(2);
});
