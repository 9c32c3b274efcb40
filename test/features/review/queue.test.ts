import { expect, test, vi } from "vitest";
import { SCOPES } from "../../../src/model/caller.ts";
import { makeKey } from "../../support/operator.ts";
import { clientOf } from "../../support/service.ts";
import { record, turn } from "../feedback/turns.ts";
import { skipAhead } from "../loop/rollouts/support.ts";
import { addPerson, BAD, GOOD, plain, reviewTeam } from "./support.ts";

const { service, ada, bo, queued, runJob } = await reviewTeam();
const feedbackOn = async (id: string) => (await ada.get(`/v1/trajectories/${id}`)).feedback;
const MINUTE = 60_000;

test("a queue takes the newest finished turns that match and have no label, and asking twice makes one", async () => {
  const failing = (start: number) => turn("make", { tool: { error: "down" }, start, user: "jo@example.com" });
  const [old, middle, newest] = [failing(0), failing(10), failing(20)];
  const others = [turn("make"), turn("make", { tool: { error: "down" }, kind: "rollout" })];
  await record(service, old, middle, newest, ...others, { spans: failing(30).spans.slice(1) });
  const filter = "finding=tool_error&user_id=jo@example.com";
  const queue = await bo.makeQueue(filter, { size: 2 });
  expect(queue).toMatchObject({ name: "Turns by user, finding tool_error", agent: "make", turns: 2, created_by: "bo" });
  const again = await ada.post(`/v1/review-queues?${filter}`, { size: 2 });
  expect([again.status, (await again.json()).id]).toEqual([200, queue.id]);
  for (const { id } of [newest, middle]) {
    expect((await bo.claim(queue)).turn.id).toBe(id);
    await bo.label(queue, id, BAD);
  }
  const rest = await bo.makeQueue("finding=tool_error");
  expect([rest.turns, (await bo.claim(rest)).turn.id]).toEqual([1, old.id]);

  const refusals = [ada.post("/v1/review-queues?agent=nobody", {}), ada.post("/v1/review-queues", { size: 1001 })];
  expect((await Promise.all(refusals)).map(({ status }) => status)).toEqual([409, 400]);
  await ada.request(`/v1/review-queues/${queue.id}`, { method: "DELETE" });
  expect((await ada.get("/v1/review-queues?agent=make")).items).toMatchObject([{ id: rest.id, held: 1 }]);
  expect(await feedbackOn(newest.id)).toHaveLength(1);
});

test("two reviewers on two replicas and two queues of the same turns never get the same one", async () => {
  const { queue, ids } = await queued("race", plain(12));
  const overlapping = await ada.makeQueue("agent=race", { size: 11 });
  async function work(person: typeof ada, from: object) {
    const seen = [];
    for (;;) {
      const [{ turn }, repeated] = await Promise.all([person.claim(from), person.claim(from)]);
      if (!turn || !repeated.turn) return seen;
      expect(repeated.turn.id).toBe(turn.id);
      seen.push(turn.id);
      await Promise.all([person.label(from, turn.id, GOOD), person.label(from, turn.id, GOOD)]);
    }
  }
  const [first, second] = await Promise.all([ada.claim(queue), bo.claim(overlapping)]);
  expect([first.turn.id, second.turn.id].sort()).toEqual(ids.slice(0, 2).sort());
  expect((await Promise.all([work(ada, queue), work(bo, overlapping)])).flat().sort()).toEqual(ids.toSorted());
  expect((await ada.get("/v1/feedback?agent=race")).items).toHaveLength(12);
  expect(await ada.get(`/v1/review-queues/${overlapping.id}`)).toMatchObject({ turns: 11, good: 11, held: 0 });
});

test("an abandoned turn comes back, and a late label counts only if nobody has taken it", async () => {
  const { queue, ids } = await queued("leases", plain(1));
  await ada.claim(queue);
  skipAhead(14 * MINUTE);
  expect(await bo.claim(queue)).toMatchObject({ turn: null, queue: { held: 1 } });
  expect((await bo.tryLabel(queue, ids[0], GOOD)).status).toBe(409);
  await bo.skip(queue, ids[0]);
  expect((await bo.claim(queue, { skipped: true })).turn).toBeNull();
  vi.setSystemTime(Date.now() + 2 * MINUTE);
  expect((await bo.claim(queue)).turn.id).toBe(ids[0]);
  expect((await (await ada.tryLabel(queue, ids[0], GOOD)).json()).message).toMatch(/bo is reviewing this turn/);
  vi.setSystemTime(Date.now() + 16 * MINUTE);
  await bo.label(queue, ids[0], BAD);
  expect((await (await ada.tryLabel(queue, ids[0], GOOD)).json()).message).toMatch(/bo has labelled this turn/);
  expect(await feedbackOn(ids[0])).toMatchObject([{ given_by: "bo", score: 0 }]);
});

test("a reviewer skips, goes back and changes a label, and a withdrawn one puts its turn back", async () => {
  const { queue, ids } = await queued("back", plain(3));
  expect(await ada.claim(queue)).toMatchObject({ turn: { id: ids[0] }, previous_id: null });
  const first = await ada.label(queue, ids[0], { ...GOOD, comment: "Fine." });
  expect(await ada.label(queue, ids[0], { ...GOOD, comment: "Fine." })).toEqual(first);
  await ada.claim(queue);
  await ada.skip(queue, ids[1]);
  expect(await ada.claim(queue)).toMatchObject({ turn: { id: ids[2] }, previous_id: ids[1], skipped: 1 });
  expect((await bo.claim(queue)).turn.id).toBe(ids[1]);
  expect((await ada.claim(queue)).previous_id).toBe(ids[0]);
  expect(await ada.claim(queue, { turn_id: ids[0] })).toMatchObject({ label: { comment: "Fine." }, previous_id: null });

  expect((await ada.tryLabel(queue, ids[0], { ...GOOD, correction: "No." })).status).toBe(400);
  const changed = await ada.label(queue, ids[0], { ...BAD, correction: "No." });
  expect(await feedbackOn(ids[0])).toMatchObject([{ source: "user", name: "review", score: 0, correction: "No." }]);
  expect((await ada.claim(queue)).turn.id).toBe(ids[2]);
  await ada.label(queue, ids[2], GOOD);
  await bo.skip(queue, ids[1]);
  expect(await ada.claim(queue)).toMatchObject({ turn: null, skipped: 1, previous_id: ids[2] });
  expect((await ada.claim(queue, { skipped: true })).turn.id).toBe(ids[1]);

  await ada.request(`/v1/feedback/${changed.feedback_id}`, { method: "DELETE" });
  expect(await bo.claim(queue)).toMatchObject({ turn: { id: ids[0] }, label: null, queue: { good: 1, bad: 0 } });
});

test("a key makes and reads its agent's queues but labels nothing, and a viewer only reads", async () => {
  const { queue, ids } = await queued("roles", plain(2));
  const keyed = async (agent: string) =>
    clientOf(service.url, (await makeKey(service.store, { scopes: SCOPES, agent })).key);
  const [own, other, viewer] = [await keyed("roles"), await keyed("other"), await addPerson(service, "vi", "viewer")];
  expect(await own.call("/v1/review-queues", { size: 1 })).toMatchObject({ agent: "roles", turns: 1 });
  expect((await other.get("/v1/review-queues")).items).toEqual([]);
  const path = `/v1/review-queues/${queue.id}`;
  expect((await other.request(path)).status).toBe(404);
  const labelling = { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(GOOD) };
  for (const client of [own, viewer]) {
    const answers = await Promise.all([
      client.request(path),
      client.post(`${path}/claim`, {}),
      client.request(`${path}/turns/${ids[0]}/label`, labelling),
      client.request(`${path}/turns/${ids[0]}/skip`, { method: "POST" }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([200, 403, 403, 403]);
  }
});

test("erasing a user and retention take a queue's turns, leases and labels, and then the queue", async () => {
  const { queue, ids } = await queued("erase", [{ user: "kim" }, { user: "kim" }, { user: "lee" }]);
  await ada.label(queue, ids[0], { ...BAD, correction: "Kim lives in Leeds." });
  await bo.claim(queue);
  await ada.label(queue, ids[2], GOOD);
  await ada.call("/v1/erasures", { type: "user", id: "kim" });
  expect(await ada.get(`/v1/review-queues/${queue.id}`)).toMatchObject({ turns: 1, good: 1, bad: 0, held: 0 });
  expect((await bo.tryLabel(queue, ids[1], GOOD)).status).toBe(404);
  expect([...(await service.store.reviewLabels.labelledAmong(ids))]).toEqual([ids[2]]);

  await ada.put("/v1/retention", { days: 1 });
  skipAhead(3 * 24 * 60 * MINUTE);
  await service.store.retention.sweep();
  vi.useRealTimers();
  expect((await ada.get("/v1/review-queues")).items).toEqual([]);
  expect((await ada.get("/v1/agents/erase/agreement")).labelled).toBe(0);
  const { id, name, agent, created_by } = queue;
  const isIdFree = () => service.store.reviewQueues.add({ id, name, agent, created_by, turns: [] });
  expect(await isIdFree()).toBe(false);
  await runJob(/empty/);
  expect(await isIdFree()).toBe(true);
});
