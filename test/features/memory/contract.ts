// What lessons and memories must do on every engine. Each engine's test file runs this suite.
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import type { Store } from "../../../src/app/index.ts";
import { eraseMemory, expireRecalls, reindexMemory } from "../../../src/features/memory/index.ts";
import { DAY, HOUR } from "../../../src/lib/time.ts";
import { learnedContext } from "../../../src/model/learned-context.ts";
import type { Engine } from "../../../src/storage/index.ts";
import { agentOn, atTime, work } from "./support.ts";

export type OpenEmptyStore = () => Promise<{ store: Store; engine: Engine; dispose(): Promise<void> }>;

const REFUNDS = "Refunds above 100 euros need a manager's approval";
const DEPLOYS = "Deploy billing with make release, never with kubectl";

export function memoryContract(open: OpenEmptyStore) {
  let opened: Awaited<ReturnType<OpenEmptyStore>>;
  let store: Store;
  let shop: ReturnType<typeof agentOn>;
  beforeEach(async () => {
    opened = await open();
    store = opened.store;
    shop = agentOn(store, "shop");
    await shop.configure();
  });
  afterEach(() => opened.dispose());

  const remove = (id: string) => shop.api.call("DELETE /v1/lessons/:id", { params: { id } });
  const countsOf = async ({ id }) => {
    const { turns, helpful, harmful } = await shop.lesson(id);
    return [turns, helpful, harmful];
  };

  describe("lessons", () => {
    test("a correction is told only once approved, only for a related question, and not after a rollback", async () => {
      const { lesson_id } = await shop.correct(DEPLOYS, { question: "How do I ship the billing service?" });
      const status = async () => (await shop.lesson(lesson_id)).status;
      await shop.propose({ lessons: { add: [lesson_id] } });
      expect([await status(), await shop.told("Please deploy billing")]).toEqual(["proposed", []]);

      const release = await shop.release();
      expect([await status(), await shop.told("We are deploying billing today")]).toEqual(["served", [DEPLOYS]]);
      expect(await shop.told("How do I find the capital of France?")).toEqual([]);
      expect(await agentOn(store, "other").told("Please deploy billing")).toEqual([]);

      await shop.rollBack();
      expect([await status(), await shop.told("Please deploy billing")]).toEqual(["retired", []]);
      await shop.rollBack(release.id);
      expect(await shop.told("Please deploy billing")).toEqual([DEPLOYS]);
    });

    test("lessons alone keep the prompt, a prompt alone keeps the lessons, and each release shows its change", async () => {
      await shop.release({ prompt: { text: "Be brief." } });
      const refunds = await shop.add(REFUNDS);
      const first = await shop.release();
      expect(first).toMatchObject({
        prompt: { text: "Be brief." },
        lessons: { total: 1, added: [{ content: REFUNDS }] },
      });
      expect((await shop.release({ prompt: { text: "Be kind." } })).lessons_digest).toBe(first.lessons_digest);
      await expect(shop.propose({ lessons: { add: "proposed" } })).rejects.toThrow(/change none/);
      const foreign = await agentOn(store, "other").add(DEPLOYS);
      await expect(shop.propose({ lessons: { add: [foreign.id] } })).rejects.toThrow(/has no lesson/);
      expect(await shop.release({ lessons: { retire: [refunds.id] } })).toMatchObject({
        prompt: { text: "Be kind." },
        lessons_digest: null,
        lessons: { total: 0, removed: [{ id: refunds.id }] },
      });
    });

    test("repeats that arrive at once become one lesson with all their evidence, and its opposite does not", async () => {
      const repeats = [
        "Use pnpm to install packages",
        "please use PNPM to install the packages!",
        "Always use pnpm to install packages.",
      ];
      const answers = await Promise.all(repeats.map((text) => shop.correct(text)));
      await shop.correct("Never use pnpm to install packages");
      const { evidence } = await shop.lesson(answers[0].lesson_id);
      expect(evidence.map(({ id }) => id).sort()).toEqual(answers.map(({ feedback_id }) => feedback_id).sort());
      await work(store, 2 * DAY);
      expect(await shop.lessons()).toHaveLength(2);
    });

    test("a repeat leaves a dismissed lesson dismissed, and proposes a retired one again", async () => {
      const { lesson_id: id } = await shop.correct(DEPLOYS);
      await shop.api.call("POST /v1/lessons/:id/dismiss", { params: { id } });
      const { lesson_id } = await shop.correct(REFUNDS);
      await shop.release();
      await expect(remove(lesson_id)).rejects.toThrow(/being served/);
      await shop.rollBack();
      await shop.correct(DEPLOYS);
      await shop.correct(REFUNDS);
      expect((await shop.lessons()).map(({ status }) => status)).toEqual(["dismissed", "proposed"]);
    });

    test("a rewording takes the place of its original, with its evidence, only when released", async () => {
      const { lesson_id } = await shop.correct(REFUNDS);
      await shop.release();
      const draft = await shop.add("Refunds above 150 euros need approval", { replaces: lesson_id });
      const final = await shop.add("Refunds above 200 euros need approval", { replaces: draft.id });
      expect(await shop.told("refund")).toEqual([REFUNDS]);
      await shop.release();
      expect(await shop.told("refund")).toEqual([final.content]);
      expect((await shop.lesson(final.id)).evidence_count).toBe(1);
    });

    test("skills that are not recalled are named, and a later one takes over its name", async () => {
      await shop.add("1. Tag. 2. Push.", { name: "Cut a release" });
      await shop.add(`Open the vault. ${"Turn the key. ".repeat(1000)}`, { name: "rotate-keys" });
      await shop.release();
      expect(await shop.recall("cut the release")).toMatchObject({
        lessons: [{ name: "cut-a-release" }],
        other_skills: ["rotate-keys"],
      });
      expect(await shop.recall("rotate the keys")).toMatchObject({
        lessons: [],
        other_skills: ["rotate-keys", "cut-a-release"],
      });
      await shop.add("1. Test. 2. Tag. 3. Push.", { name: "cut_a_release" });
      const view = async () => (await shop.post("skills/view", { name: "Cut a Release" })).content;
      expect(await view()).toBe("1. Tag. 2. Push.");
      expect((await shop.release()).lessons.total).toBe(2);
      expect(await view()).toMatch(/^1. Test/);
      await shop.rollBack(null);
      await expect(view()).rejects.toThrow(/no skill/);
    });

    test("a candidate's lessons can be recalled without being served", async () => {
      const refunds = await shop.add(REFUNDS);
      await shop.add("Refunds go back to the card that paid");
      await shop.propose({ lessons: { add: [refunds.id] } });
      await shop.record({ input: "a refund" });
      const { items } = await shop.api.call("POST /v1/agents/:agent/replay", { params: { agent: "shop" }, body: {} });
      const { lessons } = items[0].arms.at(-1);
      expect([lessons.map(({ id }) => id), await shop.told("a refund")]).toEqual([[refunds.id], []]);
    });
  });

  describe("recall", () => {
    test.each([
      ["Le café est fermé le lundi", "CAFE ferme?"],
      [
        "Allergic to peanuts",
        `Plan a party with ${Array.from({ length: 30 }, (_, n) => `dish${n}`).join(", ")} and peanut sauce`,
      ],
      ["退款需要经理批准", "我想申请退款"],
      ["Возврат оформляет менеджер", "нужен возврат"],
      ["Read config/app.yaml first", 'what is in "app.yaml" OR (NEAR* -x) & !y:\\'],
    ])("finds %s", async (content, query) => {
      await shop.remember("sms:1", content);
      await shop.remember("sms:1", REFUNDS);
      expect(await shop.told(query, { user_id: "sms:1" })).toEqual([content]);
    });

    test("the closest match comes first, and the block stays within the budget", async () => {
      for (const size of [1, 2, 3, 4, 5]) await shop.add(`Parcels of size ${size} go by courier`);
      await shop.add("Fragile parcels go by courier in a padded crate");
      await shop.release();
      await shop.remember("sms:1", "Lives where the courier cannot park");
      const ask = (max_tokens?: number) =>
        shop.recall("courier for a fragile parcel", { user_id: "sms:1", max_tokens });
      expect((await ask()).lessons).toHaveLength(6);
      const tight = await ask(105);
      expect(tight).toMatchObject({ lessons: [{ content: expect.stringMatching(/^Fragile/) }], memories: [{}] });
      expect(Buffer.byteLength(learnedContext(tight))).toBeLessThanOrEqual(4 * 105);
      expect(learnedContext(await ask(0))).toBeUndefined();
    });

    test("among many lessons a rare word decides, and a common one alone still finds some", async () => {
      const crate = await shop.add("Fragile parcels go in a crate");
      await shop.addMany(Array.from({ length: 700 }, (_, n) => `Parcel ${n} is late`));
      await shop.release();
      expect(await shop.told("a fragile parcel")).toEqual([crate.content]);
      expect(await shop.told("my parcel to Zanzibar")).toHaveLength(8);
      await shop.rollBack();
      expect(await opened.engine.reader.selectFrom("lesson_stems").selectAll().execute()).toEqual([]);
    });

    test("a conversation stays on its side for a day, and the holdout is told only its user's memories", async () => {
      await shop.add(REFUNDS);
      await shop.add("Step one.", { name: "onboard" });
      await shop.release();
      await shop.remember("sms:1", "Writes in French", { kind: "preference" });
      await shop.configure({ holdout_rate: 1 });
      const ask = (at: number) => shop.recall("refund", { conversation_id: "talk", user_id: "sms:1", at });
      const start = Date.now();
      expect(await ask(start)).toMatchObject({
        holdout: true,
        lessons: [],
        memories: [{ content: "Writes in French" }],
        other_skills: [],
      });
      await expect(shop.post("skills/view", { conversation_id: "talk", name: "onboard" })).rejects.toThrow();
      await shop.configure({ holdout_rate: 1e-12 });
      expect((await ask(start + 23 * HOUR)).holdout).toBe(true);
      expect(await ask(start + 25 * HOUR)).toMatchObject({ holdout: false, lessons: [{}], memories: [{}] });
    });
  });

  describe("memories", () => {
    test("belong to one agent and one user", async () => {
      const { id } = await shop.remember("telegram:1", "Is allergic to peanuts");
      await shop.remember("telegram:1", "Wants short answers", { kind: "preference" });
      const ask = (user_id?: string, agent = shop) => agent.told("any peanut in this?", { user_id });
      expect(await ask("telegram:1")).toEqual(["Is allergic to peanuts", "Wants short answers"]);
      expect(await shop.told("the weather", { user_id: "telegram:1" })).toEqual(["Wants short answers"]);
      const strangers = [ask("telegram:2"), ask("slack:1"), ask(), ask("telegram:1", agentOn(store, "other"))];
      expect((await Promise.all(strangers)).flat()).toEqual([]);
      expect(await shop.post("memories/forget", { user_id: "telegram:2", id })).toEqual({ forgotten: 0 });
      expect(await shop.post("memories/forget", { user_id: "telegram:1", id })).toEqual({ forgotten: 1 });
      const erasure = { params: { agent: "shop" }, body: { user_id: "telegram:1" } };
      expect(await shop.api.call("POST /v1/agents/:agent/memories/erase", erasure)).toEqual({ erased: 1 });
      expect(await ask("telegram:1")).toEqual([]);
      expect(JSON.stringify(await store.audit.list({ limit: 10 }))).not.toContain("telegram");
    });

    test("the cap holds against writes at once, and a repeat takes no room", async () => {
      await shop.configure({ max_memories: 3 });
      const first = await shop.remember("sms:1", "Owns a cat");
      const tries = await Promise.allSettled([1, 2, 3, 4, 5].map((n) => shop.remember("sms:1", `Fact ${n}`)));
      expect(tries.filter(({ status }) => status === "fulfilled")).toHaveLength(2);
      expect((await shop.remember("sms:1", "owns a  CAT.")).id).toBe(first.id);
      await shop.remember("sms:2", "Owns a dog");
      expect((await shop.get("memories/users")).items).toMatchObject([
        { user_id: "sms:1", memories: 3 },
        { memories: 1 },
      ]);
    });
  });

  test("a namespace shares lessons and memories while its agents stay in it, and counts stay apart", async () => {
    const desk = agentOn(store, "desk");
    const lesson = await shop.add(REFUNDS);
    await shop.release();
    await shop.remember("sms:1", "Had a refund in May");
    await desk.configure({ namespace: "acme" });
    expect(await desk.told("refund", { user_id: "sms:1" })).toEqual([]);
    await shop.configure({ namespace: "acme" });
    expect(await desk.recall("refund", { user_id: "sms:1", run_id: "r" })).toMatchObject({
      lessons: [{ agent: "shop" }],
      memories: [{ agent: "shop" }],
    });
    await desk.record({ run: "r" });
    await desk.feedback({ run_id: "r", score: 1 });
    await work(store);
    expect((await shop.lesson(lesson.id)).by_agent).toEqual([{ agent: "desk", turns: 1, helpful: 1, harmful: 0 }]);
    await shop.configure();
    expect(await desk.post("memories/list", { user_id: "sms:1" })).toEqual({ items: [] });
  });

  describe("outcomes", () => {
    test("a recall finds its turn by run, by trace, or by conversation and time", async () => {
      const at = Date.now() - HOUR;
      const [first, second, third] = [
        await shop.record({ at, conversation: "talk", run: "r1" }),
        await shop.record({ at: at + 5000, conversation: "talk", tool: { error: "no" } }),
        await shop.record({ at: at + 10_000, conversation: "talk" }),
      ];
      await agentOn(store, "other").record({ at, run: "theirs" });
      const contexts = [
        { run_id: "r1", conversation_id: "talk", at: at + 10_000 },
        { trace_id: third.traceId, at },
        { conversation_id: "talk", at: at + 5100 },
        { conversation_id: "talk", at: at + HOUR / 2 },
        { run_id: "theirs", at },
      ];
      for (const context of contexts) await shop.recall("hello", context);
      await work(store);
      const { items } = await shop.get("recalls");
      expect(items.reverse().map(({ turn }) => turn && [turn.trajectory_id, turn.failed_calls])).toEqual([
        [first.id, 0],
        [third.id, 0],
        [second.id, 1],
        null,
        null,
      ]);
    });

    test("a turn counts once, and follows feedback that is late, changed or withdrawn", async () => {
      const skill = await shop.add("Ask a manager.", { name: "refund" });
      await shop.release();
      await shop.recall("refund", { run_id: "r" });
      await shop.recall("that refund", { run_id: "r" });
      await shop.post("skills/view", { name: "refund", run_id: "r" });
      await expect.poll(async () => (await shop.get("recalls")).items).toHaveLength(3);
      await work(store);
      expect(await countsOf(skill)).toEqual([0, 0, 0]);
      await shop.record({ run: "r" });
      await Promise.all([work(store, 30 * DAY), work(store, 30 * DAY)]);
      expect(await countsOf(skill)).toEqual([1, 0, 0]);
      await shop.feedback({ run_id: "r", score: true });
      await work(store, 30 * DAY);
      expect(await countsOf(skill)).toEqual([1, 1, 0]);
      const check = await shop.feedback({ run_id: "r", score: false, source: "verification" });
      await work(store, 30 * DAY);
      expect(await countsOf(skill)).toEqual([1, 0, 1]);
      await shop.api.call("DELETE /v1/feedback/:id", { params: check });
      await work(store, 30 * DAY);
      expect(await countsOf(skill)).toEqual([1, 1, 0]);
    });

    test("a harmful lesson sinks in the ranking and is put up for retirement", async () => {
      const sound = await shop.add("Invoices go by post");
      const harmful = await shop.add("Invoices go by pigeon");
      await shop.release();
      expect(await shop.told("invoice")).toEqual([harmful.content, sound.content]);
      for (const run of "abcde") {
        expect((await shop.get("lessons/harmful")).items).toEqual([]);
        await shop.recall("pigeon", { run_id: run });
        await shop.record({ run });
        await shop.feedback({ run_id: run, score: 0 });
        await work(store);
      }
      expect(await shop.told("invoice")).toEqual([sound.content, harmful.content]);
      await shop.release({ lessons: { retire: "harmful" } });
      expect(await shop.told("invoice")).toEqual([sound.content]);
    });

    test("lift counts conversations, and only turns that had a lesson to be told", async () => {
      const lesson = await shop.add(REFUNDS);
      await shop.release();
      await shop.remember("sms:1", "Writes in French", { kind: "preference" });
      const converse = async (conversation: string, query: string, ...scores: number[]) => {
        for (const [index, score] of scores.entries()) {
          const run = `${conversation}-${index}`;
          await shop.recall(query, { conversation_id: conversation, run_id: run, user_id: "sms:1" });
          await shop.record({ run, conversation, failed: score === 0 });
          await shop.feedback({ run_id: run, score });
        }
      };
      await shop.configure({ holdout_rate: 1e-12 });
      await converse("long", "refund", 1, 1, 1, 0);
      await converse("short", "refund", 1);
      await converse("unrelated", "weather", 0);
      await shop.configure({ holdout_rate: 1 });
      await converse("held", "refund", 0);
      await work(store);
      const sides = {
        served: { n: 2, mean: 0.875 },
        holdout: { n: 1, mean: 0 },
        lift: null,
        verdict: "too_little_data",
      };
      expect((await shop.get("lift")).measures).toMatchObject([sides, sides, { served: { mean: 1 } }]);
      expect(await countsOf(lesson)).toEqual([5, 4, 1]);
    });

    test("a turn whose outcome is unknown counts in the lift, as one without an answer", async () => {
      await shop.add(REFUNDS);
      await shop.release();
      await shop.configure({ holdout_rate: 1e-12 });
      for (const [run, values] of Object.entries({ known: {}, unknown: { "spanwheel.outcome": "unknown" } })) {
        await shop.recall("refund", { conversation_id: run, run_id: run });
        await shop.record({ run, conversation: run, values });
      }
      await work(store);
      expect((await shop.get("lift")).measures[1]).toMatchObject({ measure: "answered", served: { n: 2, mean: 0.5 } });
    });

    test("a release of lessons alone counts as running in the turns that recalled", async () => {
      await shop.add(REFUNDS);
      await shop.release();
      await shop.recall("refund", { run_id: "with" });
      for (const run of ["with", "without"]) await shop.record({ run });
      await work(store);
      expect((await shop.get("status")).activation).toMatchObject({ recent_turns: 2, on_active: 1 });
    });

    test("a rating reaches the turn before its own, whose spans may come later", async () => {
      const at = Date.now() - 3000;
      await shop.record({ at, conversation: "talk", run: "oldest" });
      await shop.recall("ship it", { conversation_id: "talk", run_id: "rated", at: at + 1000 });
      await shop.recall("no, that is wrong", { conversation_id: "talk", run_id: "own", at: at + 2000 });
      const { feedback_id, lesson_id } = await shop.correct(DEPLOYS, { run_id: "own", question: "ship it" });
      const rated = await shop.record({ at: at + 990, conversation: "talk", run: "rated" });
      await shop.record({ at: at + 1990, conversation: "talk", run: "own" });
      await work(store);
      expect((await store.feedback.get(feedback_id)).trajectory_id).toBe(rated.id);
      expect(await shop.lessons()).toMatchObject([{ id: lesson_id, situation: "ship it" }]);
      expect((await shop.lesson(lesson_id)).evidence).toMatchObject([
        { trajectory_id: rated.id, trace_id: rated.traceId },
      ]);
    });

    test("a correction given as feedback becomes one lesson without a model, and a rollout's none", async () => {
      const { id } = await shop.record({ input: "Can I have a refund?" });
      await shop.feedback({ agent: null, trajectory_id: id, correction: REFUNDS });
      await shop.feedback({ trajectory_id: (await shop.record({ kind: "rollout" })).id, correction: DEPLOYS });
      await Promise.all([work(store), work(store)]);
      expect(await shop.lessons()).toMatchObject([
        { situation: "Can I have a refund?", content: REFUNDS, status: "proposed" },
      ]);
    });

    test("model calls are allowed up to a number, by all replicas together", async () => {
      const spend = () => store.reflections.spend("shop", 2);
      expect((await Promise.all([spend(), spend(), spend()])).sort()).toEqual([false, true, true]);
      expect(await atTime(Date.now() + DAY + 1, spend)).toBe(true);
    });
  });

  describe("erasure", () => {
    const erase = (subject: object) =>
      opened.engine.exclusively("test", (tx) => eraseMemory(opened.engine, tx, subject));

    test("a user's memories, recalls and lessons go, except a served lesson, which is named", async () => {
      const served = await shop.correct(REFUNDS, { user_id: "telegram:42" });
      await shop.release();
      await shop.correct(DEPLOYS, { user_id: "telegram:42" });
      const supported = await shop.correct("Greet by first name", { user_id: "telegram:142" });
      await shop.correct("Greet by first name", { user_id: "telegram:42" });
      for (const user_id of ["telegram:42", "telegram:142"]) {
        await shop.remember(user_id, "Owns a cat");
        await shop.recall("cat", { user_id });
      }
      await agentOn(store, "other").remember("telegram:42", "Owns a cat");
      expect(await erase({ agent: "shop", userIds: ["telegram:42"] })).toEqual({
        memories: 1,
        recalls: 1,
        lessons: 1,
        served_lessons: [served.lesson_id],
      });
      expect((await shop.lessons()).map(({ id }) => id)).toEqual([served.lesson_id, supported.lesson_id]);
      expect((await shop.lesson(supported.lesson_id)).evidence).toMatchObject([{ user_id: "telegram:142" }]);
      expect(await shop.told("cat", { user_id: "telegram:142" })).toEqual(["Owns a cat"]);
      expect(await erase({ userIds: ["telegram:42"] })).toMatchObject({ memories: 1 });
      expect((await store.feedback.list({}, { limit: 10 })).items).toMatchObject([{ id: supported.feedback_id }]);
    });

    test("a removed lesson is not learned again from the same correction", async () => {
      await remove((await shop.correct(DEPLOYS)).lesson_id);
      for (let day = 1; day <= 6; day++) await work(store, day * DAY);
      expect(await shop.lessons()).toEqual([]);
    });

    test("conversations, runs and traces are erased too, and recalls expire", async () => {
      await shop.remember("sms:1", "Owns a cat", { conversation_id: "talk" });
      await shop.remember("sms:1", "Owns a dog", { run_id: "r" });
      await shop.remember("sms:1", "Owns a hen");
      await shop.recall("hello", { run_id: "other-run" });
      await shop.recall("hello", { at: Date.now() - 2 * DAY });
      const { traceId } = await shop.record({ run: "other-run" });
      await work(store);
      expect(await erase({})).toMatchObject({ memories: 0, recalls: 0 });
      expect(await erase({ conversationIds: ["talk"], runIds: ["r"], traceIds: [traceId] })).toMatchObject({
        memories: 2,
        recalls: 1,
      });
      await shop.recall("hello");
      expect(await expireRecalls(opened.engine.writer, new Date(Date.now() - DAY))).toBe(1);
    });
  });

  test("the indexes can be rebuilt from the tables", async () => {
    const { engine } = opened;
    await shop.add(REFUNDS);
    await shop.release();
    await shop.add("Refunds take a week");
    await shop.remember("sms:1", "Had a refund in May");
    for (const index of ["lesson_search", "memory_search"])
      await engine.rankedIndex(index).remove(engine.writer, [1, 2]);
    expect(await shop.told("refund", { user_id: "sms:1" })).toEqual([]);
    await reindexMemory(engine, engine.writer);
    expect(await shop.told("refund", { user_id: "sms:1" })).toEqual([REFUNDS, "Had a refund in May"]);
  });
}
