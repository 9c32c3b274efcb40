import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { DAY } from "../../../src/lib/time.ts";
import { inProject, keptFolder, makeProject, serviceWithOwner } from "../../support/projects.ts";
import { clientOf } from "../../support/service.ts";
import { START_MS } from "../../support/spans.ts";
import { webhookReceiver } from "../alerts/receiver.ts";
import { turn } from "../feedback/turns.ts";
import { chatEndpoint, decide, FIX, recordShop } from "../loop/replay/shop.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

const skipTo = (now: number) => vi.useFakeTimers({ toFake: ["Date"], now, shouldAdvanceTime: true });
const put = async (client, path: string, body: object) => {
  const headers = { "content-type": "application/json" };
  expect((await client.request(path, { method: "PUT", headers, body: JSON.stringify(body) })).status).toBe(200);
};

/** Reads a project's store without a request, which would open it. */
async function peek<T>({ store }, name: string, read: (store) => Promise<T>): Promise<T> {
  const own = await store.openProject(await store.projects.require(name));
  return read(own).finally(() => own.close());
}

test("a closed project is opened for a silence alert, which links to its own pages, and for its retention", async () => {
  // Far from midnight, which opens every project.
  skipTo(Math.ceil(Date.now() / DAY) * DAY + DAY / 2);
  const { service, owner, openCount } = await serviceWithOwner({
    projectIdleMs: 0,
    publicUrl: "http://spanwheel.test",
  });
  const [shop, receiver] = [await makeProject(owner, "shop"), await webhookReceiver()];
  await Promise.all([
    shop.send(turn("support", { start: Date.now() - START_MS }).spans),
    put(shop.owner, "/v1/webhook", { url: receiver.url, events: ["recorder_silent"], silent_after_minutes: 10 }),
    put(shop, "/v1/retention", { days: 1 }),
  ]);
  const isAsleep = async () =>
    (await service.store.projects.require("shop")).wake_at > Date.now() + 60_000 && (await openCount()) === 0;
  await expect.poll(isAsleep).toBe(true);
  expect(receiver.received).toEqual([]);

  skipTo(Date.now() + 11 * 60_000);
  await expect
    .poll(() => receiver.received.map(({ body }) => JSON.parse(body).url))
    .toEqual(["http://spanwheel.test/projects/shop/trajectories?agent=support"]);

  await expect.poll(isAsleep).toBe(true);
  const agents = () => peek(service, "shop", (store) => store.stats.agents());
  expect(await agents()).toEqual(["support"]);
  skipTo(Date.now() + 2 * DAY);
  await expect.poll(agents, { interval: 500 }).toEqual([]);
});

test("after a restart, what was left unindexed is seen to, one project at a time", async () => {
  const data = keptFolder();
  const first = await serviceWithOwner({ data, background: false });
  const names = ["a", "b"];
  for (const name of names) await (await makeProject(first.owner, name)).send(turn(name).spans);
  const agents = ({ service }) =>
    Promise.all(names.map((name) => peek(service, name, (store) => store.stats.agents())));
  expect(await agents(first)).toEqual([[], []]);
  await first.stop();

  const second = await serviceWithOwner({ data, maxOpenProjects: 1 });
  await expect.poll(() => agents(second), { interval: 500 }).toEqual([["a"], ["b"]]);
});

test("a project with a running cycle keeps its place, and only its own model key is sent", async () => {
  vi.stubEnv("SPANWHEEL_MODEL_API_KEY", "of default");
  vi.stubEnv("SPANWHEEL_AGENT_MODEL_API_KEY", "of default");
  vi.stubEnv("SPANWHEEL_MODEL_API_KEY_SHOP_EU", "own");
  const { owner } = await serviceWithOwner({ projectIdleMs: 60_000, maxOpenProjects: 2 });
  const [a, b] = [await makeProject(owner, "a"), await makeProject(owner, "b")];
  const shop = await makeProject(owner, "shop-eu");
  const answering = Promise.withResolvers<void>();
  const { endpoint, requests } = await chatEndpoint(({ messages }) => answering.promise.then(() => decide(messages)));
  await recordShop({ send: shop.send, settled: () => shop.get("/v1/agents") }, "support", 30);
  await expect.poll(async () => (await shop.get("/v1/trajectories")).total).toBeGreaterThan(30);
  await shop.call("/v1/agents/support/tasks/mine", {});
  await put(shop.owner, "/v1/agents/support/loop-settings", { agent_model: endpoint, concurrency: 1 });
  const candidate = await shop.call("/v1/agents/support/releases", { prompt: { text: FIX } });
  const cycle = await shop.call("/v1/agents/support/cycles", { candidate: candidate.id });
  await expect.poll(() => requests.length).toBeGreaterThan(0);
  const counted = async ({ request }) =>
    /spans_total{result="stored"} (\d+)/.test(await (await request("/metrics")).text());

  // Counters start anew when a project is opened again.
  await a.send(turn("a").spans);
  await b.send(turn("b").spans);
  expect([await counted(shop), await counted(a)]).toEqual([true, false]);
  answering.resolve();
  await expect.poll(async () => (await shop.get(`/v1/cycles/${cycle.id}`)).ending).not.toBeNull();
  expect([...new Set(requests.map(({ key }) => key))]).toEqual(["Bearer own"]);
});

test("another replica sees a project made, and lets go of it when it is deleted", async () => {
  const data = keptFolder();
  const [one, two] = [await serviceWithOwner({ data }), await serviceWithOwner({ data })];
  const there = clientOf(two.service.url, (await makeProject(one.owner, "shop")).key);
  await there.send(turn("a").spans);
  expect(await two.openCount()).toBe(1);
  expect((await inProject(one.owner, "shop").request("/v1/projects/shop", { method: "DELETE" })).status).toBe(204);
  expect((await there.request("/v1/agents")).status).toBe(401);
  await expect.poll(two.openCount).toBe(0);
  if (existsSync(join(data, "projects"))) expect(readdirSync(join(data, "projects"))).toEqual([]);
});

test.skipIf(process.env.TEST_POSTGRES)("a damaged store costs only its own project, and can be deleted", async () => {
  const { service, owner } = await serviceWithOwner();
  await owner.call("/v1/projects", { name: "broken" });
  const { id } = await service.store.projects.require("broken");
  writeFileSync(join(service.data, "projects", id, "spanwheel.db"), "no database ".repeat(1000));
  expect((await inProject(owner, "broken").post("/v1/traces", {})).status).toBe(503);
  expect((await owner.post("/v1/traces", {})).status).toBe(200);
  await owner.call("/v1/projects", { name: "emptied" });
  writeFileSync(
    join(service.data, "projects", (await service.store.projects.require("emptied")).id, "spanwheel.db"),
    "",
  );
  expect((await inProject(owner, "emptied").post("/v1/traces", {})).status).toBe(503);
  expect((await owner.request("/v1/projects/broken", { method: "DELETE" })).status).toBe(204);
});
