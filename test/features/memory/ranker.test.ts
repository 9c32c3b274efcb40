import { hash } from "node:crypto";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { canonicalJson, releaseDigest } from "../../../src/model/release.ts";
import { makeKey } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { BATTERY, CARD, misledDesk, REQUEST } from "./misled-desk.ts";
import { agentOn, work } from "./support.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService({ background: false });
});
afterAll(() => service.close());

describe("a ranker for a lesson that misleads", () => {
  let desk: Awaited<ReturnType<typeof misledDesk>>;
  let ranker: { id: string; rules: object[] };
  let trainedOn: { id: string }[];
  beforeAll(async () => {
    desk = await misledDesk(service.store, "desk");
    trainedOn = await desk.serve(40, { user: "sms:4711" });
    ({ ranker } = await desk.train());
  });
  const replay = (body = {}) => desk.api.call("POST /v1/agents/:agent/replay", { params: { agent: "desk" }, body });

  test("has one rule, and neither it nor the logged choices hold a word of a request or name a user", async () => {
    const [card, battery] = desk.ids;
    expect(ranker.rules).toMatchObject([
      { item: card, change: "leave_out", shared_words: 1, beside: battery, gain: { mean: 0.5 }, conversations: 40 },
    ]);
    const choices = (await desk.get("recalls")).items.flatMap(({ choices }) => choices);
    expect(choices.map(({ chance }) => chance)).toEqual(Array(80).fill(0.5));
    expect(JSON.stringify([choices, await service.store.rankers.get(ranker.id)])).not.toMatch(/batter|charg|4711/);
    expect((await desk.train()).ranker.id).toBe(ranker.id);
  });

  test("is compared on later turns alone, and replay says when they cannot tell", async () => {
    await desk.propose({ lessons: { ranker: ranker.id } });
    const compared = async () => (await replay({ limit: 1 })).rankers;
    expect(await compared()).toMatchObject([
      { arm: "candidate", comparison: { turns: 0, gain: null, verdict: "too_little_data" } },
    ]);
    await desk.serve(56);
    const [{ comparison }] = await compared();
    expect(comparison).toMatchObject({ turns: 56, changed: 56, gain: { mean: 0.5 }, verdict: "better" });
    const { items } = await replay({ limit: 1 });
    expect(items[0].arms.map(({ lessons }) => lessons.length)).toEqual([0, 2, 1]);
    expect(await desk.train(0.5)).toMatchObject({ held_back: expect.toSatisfy((count) => count > 0 && count <= 48) });
  });

  test("a cycle's arm recalls with it, and is not tested on what it learned from", async () => {
    const { lessons_digest } = await desk.propose({ lessons: { ranker: ranker.id } });
    const { armLessons } = service.store;
    const dispatch = armLessons.withLessons("desk", async ({ arm }) => ({ output: arm.prompt.text }));
    const { output } = await dispatch({ task: { input: REQUEST }, arm: { prompt: null, model: null, lessons_digest } });
    expect([output.includes(BATTERY), output.includes(CARD)]).toEqual([true, false]);

    const [later, sameTalk] = [await desk.record(), await desk.record({ conversation: "desk-3" })];
    const tasks = [
      ["learned", trainedOn[0].id, null],
      ["same conversation", sameTalk.id, "desk-3"],
      ["expired", "gone", null],
      ["later", later.id, "desk-41"],
    ].map(([id, trajectory_id, conversation_id]) => ({
      id,
      origin: { type: "mined", trajectory_id, conversation_id },
    }));
    expect(await armLessons.withoutSourcesOf(lessons_digest, tasks)).toMatchObject([{ id: "later" }]);
  });

  test("goes live only on approval, under the digest, and stays until it is removed or rolled back", async () => {
    const before = await service.store.releases.active("desk");
    const lessons = desk.ids.map((id, n) => ({
      id,
      agent: "desk",
      kind: "lesson",
      name: null,
      situation: null,
      content: [CARD, BATTERY][n],
    }));
    expect(before.lessons_digest).toBe(`v1:${hash("sha256", `spanwheel lessons v1\n${canonicalJson(lessons)}`)}`);
    expect(await desk.told(REQUEST)).toContain(CARD);

    const release = await desk.release({ lessons: { ranker: ranker.id } });
    expect(release.lessons).toMatchObject({
      total: 2,
      added: [],
      ranker: { id: ranker.id, served: true },
      keeps_ranker: false,
    });
    expect(release.digest).toBe(releaseDigest(release));
    expect(release.digest).not.toBe(before.digest);
    expect([await desk.told(REQUEST), await desk.told("A double charge on my card")]).toEqual([
      [BATTERY],
      [CARD, BATTERY],
    ]);

    await desk.add("Parcels go by courier");
    for (const proposal of [{ prompt: { text: "Be brief." } }, { lessons: { add: "proposed" } }])
      expect((await desk.release(proposal)).lessons).toMatchObject({ ranker: { id: ranker.id }, keeps_ranker: true });
    expect(await desk.told(REQUEST)).toEqual([BATTERY]);

    expect((await desk.release({ lessons: { ranker: null } })).lessons).toMatchObject({
      total: 3,
      ranker: null,
      ended_ranker: ranker.id,
    });
    expect(await desk.told(REQUEST)).toContain(CARD);
    await desk.rollBack();
    expect(await desk.told(REQUEST)).toEqual([BATTERY]);
    await desk.rollBack(before.id);
    expect(await desk.told(REQUEST)).toContain(CARD);
  });

  test("while it is served, exploration starts from its choices and logs their chances", async () => {
    await desk.release({ lessons: { ranker: ranker.id } });
    await desk.configure({ explore_rate: 0.1 });
    const { recall_id: id } = await desk.recall(REQUEST, { run_id: "served" });
    const { choices } = await desk.api.call("GET /v1/recalls/:id", { params: { id } });
    expect(choices.map(({ item, chance }) => [item, chance]).sort()).toEqual([
      [desk.ids[0], 0.9],
      [desk.ids[1], 0.1],
    ]);
  });

  test("outlasts newer ones while a release holds it", async () => {
    const stored = await service.store.rankers.get(ranker.id);
    for (let n = 0; n < 21; n++) await service.store.rankers.add({ ...stored, id: `rnk_${n}` });
    const ids = (await desk.get("rankers")).items.map(({ id }) => id);
    expect([ids.length, ids.at(-1), await service.store.rankers.get("rnk_0")]).toEqual([21, ranker.id, null]);
  });

  test("is out of another agent's reach, and a key that reads cannot train", async () => {
    await expect(agentOn(service.store, "other").propose({ lessons: { ranker: ranker.id } })).rejects.toThrow(
      /has no ranker/,
    );
    const { key } = await makeKey(service.store, { scopes: ["read"], agent: "other" });
    const other = clientOf(service.url, key);
    const responses = [
      await other.request(`/v1/rankers/${ranker.id}`),
      await other.request(`/v1/rankers/${ranker.id}/comparison`),
      await other.post("/v1/agents/other/rankers", {}),
    ];
    expect(responses.map(({ status }) => status)).toEqual([404, 404, 403]);
  });
});

test("the comparison finds a ranker worse once the world has changed, and leaves out what chance had no part in", async () => {
  const desk = await misledDesk(service.store, "turned");
  await desk.serve(40);
  const { ranker } = await desk.train();
  await desk.serve(56, { fails: (told) => !told.includes(CARD) });
  expect(await desk.compare(ranker.id)).toMatchObject({ gain: { mean: -0.5 }, verdict: "worse" });

  await desk.configure({ holdout_rate: 1e-12 });
  await desk.serve(5, { fails: () => true });
  expect(await desk.compare(ranker.id)).toMatchObject({ changed: 61, untested: 5, gain: { mean: -0.5 } });
});

test("one conversation, however long, makes no ranker", async () => {
  const desk = await misledDesk(service.store, "long");
  await desk.serve(40, { conversation: "one" });
  expect(await desk.train()).toMatchObject({ ranker: null, turns: 40 });
});

test("memories are ranked by kind, never by id, a preference is left alone, and an erased user teaches nothing", async () => {
  const desk = await misledDesk(service.store, "notes", [BATTERY]);
  await desk.remember("sms:1", "Owns a battery farm");
  await desk.remember("sms:1", "Writes in French", { kind: "preference" });
  const toldAll: string[][] = [];
  await desk.serve(60, { user: "sms:1", fails: (told) => toldAll.push(told) && told.includes("Owns a battery farm") });
  expect(toldAll.filter((told) => told.includes("Writes in French"))).toHaveLength(60);
  const { ranker } = await desk.train();
  expect(ranker.rules).toMatchObject([{ item: "memory:fact", change: "leave_out", shared_words: 1 }]);

  await desk.release({ lessons: { ranker: ranker.id } });
  await desk.remember("sms:2", "The battery lost its charge in May");
  expect(await desk.told(REQUEST, { user_id: "sms:1" })).toEqual([BATTERY, "Writes in French"]);
  expect(await desk.told(REQUEST, { user_id: "sms:2" })).toEqual([BATTERY, "The battery lost its charge in May"]);

  await desk.api.call("POST /v1/erasures", { body: { type: "user", id: "sms:1" } });
  expect(await desk.train()).toMatchObject({ ranker: null, turns: 0 });
});

describe("without exploration", () => {
  // The holdout is drawn by the day, so each test starts on a fixed one.
  beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2030, 0, 1) }));
  afterEach(() => void vi.useRealTimers());

  test("the holdout teaches about a lesson that is told alone", async () => {
    const desk = await misledDesk(service.store, "alone", [CARD]);
    await desk.configure({ holdout_rate: 0.4 });
    await desk.serve(50);
    expect((await desk.train()).ranker.rules).toMatchObject([
      { item: desk.ids[0], beside: "none", gain: { mean: 0.5 } },
    ]);
  });

  test("recall is text search, and nothing is learned of lessons that are told together", async () => {
    const desk = await misledDesk(service.store, "together");
    await desk.configure({ holdout_rate: 0.4 });
    const counts = new Set<number>();
    await desk.serve(50, { fails: (told) => counts.add(told.length) && told.includes(CARD) });
    expect([...counts].sort()).toEqual([0, 2]);
    expect(await desk.train()).toMatchObject({
      ranker: null,
      turns: expect.toSatisfy((count) => count > 20),
      by_chance: 0,
    });
  });
});

test("a turn counts by its first recall, and its recalls toss the same coins", async () => {
  const desk = await misledDesk(service.store, "twice");
  for (const run_id of "abcd") {
    expect(await desk.told(REQUEST, { run_id })).toEqual(await desk.told(REQUEST, { run_id }));
    await desk.record({ run: run_id });
  }
  await work(service.store);
  expect(await desk.train()).toMatchObject({ turns: 4 });
});
