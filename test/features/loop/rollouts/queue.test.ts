import { expect, test } from "vitest";
import { makeKey } from "../../../support/operator.ts";
import { clientOf } from "../../../support/service.ts";
import { agentsOfReplicas, ORDER, skipAhead } from "./support.ts";

const newAgent = agentsOfReplicas();
const [LEASE_MS, OVERTIME_MS] = [60_000, 60_000];

test("rollouts are handed out oldest first, and a cell is queued once", async () => {
  const { enqueue, claim } = await newAgent();
  const ids = [await enqueue("a"), await enqueue("b")];
  expect(await enqueue("a")).toBe(ids[0]);
  expect([await claim(), await claim(), await claim()]).toMatchObject([
    { id: ids[0], ...ORDER, attempt: 1, lease_ms: LEASE_MS },
    { id: ids[1] },
    null,
  ]);
});

test("workers that claim at once, on two replicas, never get the same rollout", async () => {
  const { agent, campaignId, stores, claim } = await newAgent();
  const cells = Array.from({ length: 10 }, (_, key) => ({ agent, campaignId, key: String(key) }));
  const ids = await Promise.all(stores.flatMap(({ rollouts }) => cells.map((cell) => rollouts.enqueue(cell, ORDER))));
  const claimAll = async () =>
    (await Promise.all(Array.from({ length: 24 }, () => claim()))).flatMap((rollout) => rollout?.id ?? []).sort();
  const queued = [...new Set(ids)].sort();
  expect([queued.length, await claimAll()]).toEqual([10, queued]);
  skipAhead(LEASE_MS + 1);
  expect(await claimAll()).toEqual(queued);
});

test("a long poll is answered when work arrives", async () => {
  const { agent, store, enqueue, claim } = await newAgent();
  const waiting = claim({ wait_ms: 30_000 });
  await expect.poll(() => store.rollouts.lastWorkerAt(agent)).not.toBeNull();
  const id = await enqueue();
  expect(await waiting).toMatchObject({ id });
});

test("a heartbeat keeps a lease, and a lost one can do nothing", async () => {
  const { store, enqueue, claim, tell } = await newAgent();
  const id = await enqueue();
  const first = await claim();
  skipAhead(0.75 * LEASE_MS);
  expect(await tell(first, "heartbeat")).toBe(200);
  skipAhead(0.75 * LEASE_MS);
  expect(await claim()).toBeNull();

  skipAhead(LEASE_MS);
  const second = await claim();
  expect(second).toMatchObject({ id, attempt: 2 });
  expect([
    await tell(first, "heartbeat"),
    await tell(first, "report", { output: "late" }),
    await tell(first, "abandon", { reason: "late" }),
    await tell(second, "report", { output: "in time" }),
  ]).toEqual([409, 409, 409, 200]);
  expect((await store.rollouts.get(id)).report.output).toBe("in time");
});

test("a late report and a new claim cannot both win", async () => {
  const { store, enqueue, claim, tell } = await newAgent();
  for (let round = 0; round < 10; round++) {
    const id = await enqueue(String(round));
    const held = await claim();
    skipAhead(LEASE_MS + 1);
    const [taken, status] = await Promise.all([claim(), tell(held, "report", { output: "late" })]);
    expect([status, (await store.rollouts.get(id)).state]).toEqual(taken ? [409, "leased"] : [200, "reported"]);
    if (taken) await tell(taken, "report", { output: "again" });
  }
});

test("a result that an outage delayed counts if nobody has taken the rollout, and a repeat changes nothing", async () => {
  const { store, enqueue, claim, tell } = await newAgent();
  const id = await enqueue();
  const held = await claim();
  skipAhead(10 * LEASE_MS);
  expect([
    await tell(held, "report", { output: "first\0" }),
    await tell(held, "report", { output: "second" }),
    await tell(held, "abandon", { reason: "too late" }),
    await enqueue(),
    await claim(),
  ]).toEqual([200, 200, 409, id, null]);
  expect(await store.rollouts.get(id)).toMatchObject({ state: "reported", report: { output: "first\0" } });
});

test("heartbeats cannot hold a rollout past its time limit", async () => {
  const { enqueue, claim, tell } = await newAgent();
  await enqueue("cell", { timeout_ms: 1000 });
  const held = await claim();
  skipAhead(1000 + OVERTIME_MS + 1);
  expect([await tell(held, "heartbeat"), await claim()]).toMatchObject([409, { attempt: 2 }]);
});

test("three faults exclude a rollout, and so does one that would recur", async () => {
  const { claim, tell, dispatcher } = await newAgent();
  const run = dispatcher();
  const retried = run();
  await tell(await claim({ wait_ms: 5000 }), "abandon", { reason: "the model is down" });
  await claim();
  skipAhead(LEASE_MS + 1);
  await tell(await claim(), "abandon", { reason: "the disk is full" });
  expect(await retried).toEqual({ excluded: "3 attempts failed, the last because the disk is full" });

  const refused = run();
  await tell(await claim({ wait_ms: 5000 }), "abandon", { reason: "no such model", retry: false });
  expect([await refused, await claim()]).toEqual([{ excluded: "no such model" }, null]);
});

test("a rollout that was excluded starts afresh when it is queued again", async () => {
  const { enqueue, claim, tell } = await newAgent();
  const id = await enqueue();
  const held = await claim();
  await tell(held, "abandon", { reason: "no such model", retry: false });
  expect([await tell(held, "report", { output: "x" }), await enqueue(), await claim()]).toMatchObject([
    409,
    id,
    { id, attempt: 1 },
  ]);
});

test("a worker is sent neither a task's checks nor its reference", async () => {
  const { claim, tell, dispatcher } = await newAgent();
  const run = dispatcher()({}, { expect: { answer_equals: "secret" }, reference: "secret" });
  const held = await claim({ wait_ms: 5000 });
  expect(JSON.stringify(held)).not.toContain("secret");
  await tell(held, "report", { output: "guess" });
  expect(await run).toMatchObject({ output: "guess" });
});

test("only a worker's key for the agent reaches its rollouts", async () => {
  const [own, other] = [await newAgent(), await newAgent()];
  const { key } = await makeKey(own.store, { scopes: ["ingest", "read", "agent", "manage"] });
  const path = `/v1/agents/${own.agent}/rollouts/claim`;
  await own.enqueue();
  expect([
    (await clientOf(own.service.url, key).post(path, {})).status,
    (await other.client.post(path, {})).status,
    await other.claim(),
    await other.tell(await own.claim(), "report", { output: "x" }),
  ]).toEqual([403, 403, null, 404]);
});

test.each([[{}], [{ output: 7 }], [{ output: "x", verified: 2 }], [{ output: "x", score: 1 }]])(
  "the report %j is refused, and the lease stays",
  async (body) => {
    const { enqueue, claim, tell } = await newAgent();
    await enqueue();
    const held = await claim();
    expect([await tell(held, "report", body), await tell(held, "report", { output: "x" })]).toEqual([400, 200]);
  },
);

test("a campaign soon gives up on a worker that never came, and waits longer for one that has gone", async () => {
  const patienceMs = 120_000;
  const [never, gone] = [await newAgent(), await newAgent()];
  await gone.claim();
  const [hopeless, waiting] = [never, gone].map(({ dispatcher }) => dispatcher({ patienceMs })());
  const clock = setInterval(() => skipAhead(patienceMs / 4), 50);
  expect(await hopeless).toEqual({ excluded: expect.stringContaining("spanwheel connect openclaw --rollout") });
  clearInterval(clock);

  skipAhead(patienceMs);
  await new Promise((resolve) => setTimeout(resolve, 100));
  await gone.tell(await gone.claim(), "report", { output: "back" });
  expect(await waiting).toMatchObject({ output: "back" });
});
