// The model is scripted here, so these tests show what is done with a reply and not how good one is.
import { afterAll, beforeAll, expect, test } from "vitest";
import { openStore, type Store } from "../../../src/app/index.ts";
import { HOUR } from "../../../src/lib/time.ts";
import { learnedContext } from "../../../src/model/learned-context.ts";
import { locationOf } from "../../support/location.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";
import { configure, scriptedEndpoint } from "../feedback/turns.ts";
import { agentOn, work } from "./support.ts";

const data = temporaryFolder();
let store: Store;
beforeAll(async () => {
  store = await openStore(locationOf(data));
});
afterAll(() => store.close().then(() => removeFolder(data)));

async function reflecting(agent: string, answer: (asked) => object[] | string | number) {
  const model = await scriptedEndpoint((asked) => {
    const reply = answer(asked);
    return Array.isArray(reply) ? `Here you are:\n${JSON.stringify({ lessons: reply })}` : reply;
  });
  await configure({ store }, agent, { model: model.endpoint });
  const own = agentOn(store, agent);
  await own.configure({ reflect: true });
  return { ...own, ...model };
}

test("naming a model sends it nothing until reflection is switched on", async () => {
  using shop = await reflecting("unasked", () => []);
  await shop.configure({ max_tokens: 500 });
  const { id } = await shop.record({ input: "Look up order 7", tool: { error: "no such order" } });
  await shop.feedback({ trajectory_id: id, correction: "Ask for the order's prefix" });
  await work(store);
  expect([shop.requests, await shop.lessons()]).toMatchObject([[], [{ source: "correction" }]]);

  await shop.configure({ reflect: true });
  await work(store);
  expect(shop.requests).toHaveLength(1);
});

test("failed tool calls become a lesson and a skill, once, and a repeat adds evidence", async () => {
  using shop = await reflecting("failures", ({ known_lessons: [known] }) =>
    known
      ? [{ same_as: known.id }]
      : [
          { situation: "looking up an order", content: "Order ids need the prefix A-" },
          { name: "Trace a parcel", content: "1. Get the code. 2. Ask the courier." },
        ],
  );
  const failing = { input: "Look up order 7", tool: { error: "no such order" } };
  const first = await shop.record(failing);
  await shop.record({ input: "a sound turn" });
  await shop.record({ input: "an outage", failed: true });
  await shop.record({ ...failing, kind: "rollout" });
  await work(store);
  const second = await shop.record(failing);
  await work(store);
  await work(store, HOUR);

  expect(shop.requests).toHaveLength(2);
  const [lesson, skill] = await shop.lessons();
  expect([lesson, skill]).toMatchObject([
    { kind: "lesson", source: "reflection", status: "proposed" },
    { kind: "skill", name: "trace-a-parcel" },
  ]);
  expect((await shop.lesson(lesson.id)).evidence).toMatchObject([
    { type: "failure", trajectory_id: second.id, is_source: false },
    { type: "failure", trajectory_id: first.id, is_source: true },
  ]);
  expect(await shop.told("look up order 7")).toEqual([]);
});

test("a correction is reworded by the model, and neither sees a secret or injected context", async () => {
  using shop = await reflecting("corrections", ({ known_lessons }) => [
    { situation: "deploying", content: "Deploy with make release", replaces: known_lessons[0].id },
  ]);
  const memories = [{ kind: "fact", content: "Has asthma" }];
  const block = learnedContext({ lessons: [], memories, other_skills: [] } as never);
  await shop.record({ input: "Deploy it", conversation: "talk", at: Date.now() - 1000 });
  const correction = `${block}\nI am Ana. Run make release with API_KEY=abcdef123456`;
  await shop.correct(correction);
  await work(store);

  const [verbatim, reworded] = await shop.lessons();
  expect(verbatim).toMatchObject({ status: "replaced", content: "I am Ana. Run make release with API_KEY=[masked]" });
  expect(await shop.lesson(reworded.id)).toMatchObject({
    status: "proposed",
    evidence: [{ type: "correction" }],
  });
  expect(JSON.stringify(shop.requests)).not.toMatch(/asthma|abcdef123456/);
});

test("a model that fails costs no correction and is asked again later, within its allowance", async () => {
  let reply: object[] | string = "I cannot say.";
  using shop = await reflecting("faults", () => reply);
  await shop.configure({ reflect: true, max_reflections: 2 });
  const { id } = await shop.record({ input: "Deploy it" });
  await shop.feedback({ trajectory_id: id, correction: "Use make release" });
  await work(store);
  await work(store, 60_000);
  expect([shop.requests.length, await shop.lessons()]).toMatchObject([1, [{ content: "Use make release" }]]);

  const foreign = await agentOn(store, "another").add("Be brief");
  reply = [{ same_as: foreign.id }, { content: "Check the branch first", replaces: foreign.id }];
  await work(store, HOUR);
  expect(await shop.lessons("proposed")).toHaveLength(2);
  expect(await shop.lesson(foreign.id)).toMatchObject({ status: "proposed", evidence: [] });

  await shop.feedback({ trajectory_id: id, score: 0 });
  await work(store, HOUR);
  expect(shop.requests).toHaveLength(2);
});

test("corrections stop being proposed while too many wait, and a person can still add", async () => {
  const shop = agentOn(store, "flooded");
  await shop.addMany(Array(1000).fill("Be brief"));
  const answer = await shop.correct("Sign with a name");
  expect([answer.lesson_id, (await store.feedback.get(answer.feedback_id)).correction]).toEqual([
    null,
    "Sign with a name",
  ]);
  expect((await shop.add("Sign with a name")).status).toBe("proposed");
});
