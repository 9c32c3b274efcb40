import { afterAll, beforeEach, expect, test } from "vitest";
import { signedInOperator } from "../../support/operator.ts";
import { startTestService } from "../../support/service.ts";

const service = await startTestService();
afterAll(() => service.close());
const op = await signedInOperator(service.url, service.store);
let [agent, agents] = ["", 0];
beforeEach(() => {
  agent = `shop-${++agents}`;
});

const REFUNDS = "Refunds take five working days to arrive.";
const write = (content: string, more = {}) => op.call(`/v1/agents/${agent}/lessons`, { content, ...more });
const candidate = (lessons: object = { add: "proposed" }) => op.propose(agent, { lessons });
const erase = ({ id }) => op.request(`/v1/lessons/${id}`, { method: "DELETE" });
const served = async () =>
  (await op.get(`/v1/agents/${agent}/lessons?status=served`)).items.map(({ content }) => content);

test.each([
  ["dismissed", ({ id }) => op.call(`/v1/lessons/${id}/dismiss`, {})],
  ["reworded", ({ id }) => write("Refunds take a week.", { replaces: id })],
  ["erased", erase],
])("a candidate whose lesson was since %s is refused", async (how, withdraw) => {
  const lesson = await write(REFUNDS);
  const release = await candidate();
  await withdraw(lesson);
  await expect(op.approve(release)).rejects.toThrow(new RegExp(`409.*${lesson.id} was ${how}`));
  expect(await served()).toEqual([]);
  expect((await op.get(`/v1/releases/${release.id}`)).lessons.withdrawn).toEqual([{ id: lesson.id, how }]);
});

test("a dismissed lesson enters a release only once it is restored", async () => {
  const { id } = await write(REFUNDS);
  const release = await candidate();
  await op.call(`/v1/lessons/${id}/dismiss`, {});
  await expect(candidate({ add: [id] })).rejects.toThrow(/409.*restore it first/);
  await op.call(`/v1/lessons/${id}/restore`, {});
  await op.approve(release);
  expect(await served()).toEqual([REFUNDS]);
});

test("a candidate that copied the served lessons cannot bring back a wording that has since given way", async () => {
  const { id } = await write(REFUNDS);
  await op.approve(await candidate());
  const [first, second] = [
    await op.propose(agent, { prompt: { text: "Be brief." } }),
    await op.propose(agent, { prompt: { text: "Be kind." } }),
  ];
  await write("Refunds take a week.", { replaces: id });
  await op.approve(first);
  await op.approve(await candidate());
  await expect(op.approve(second)).rejects.toThrow(`${id} was reworded`);
  expect(await served()).toEqual(["Refunds take a week."]);
});

test("an erased lesson is named as erased in every release that held it, and counted in none", async () => {
  const [gone, kept] = [await write(REFUNDS), await write("Parcels leave on Mondays.")];
  const first = await op.approve(await candidate());
  const prompted = await op.approve(await op.propose(agent, { prompt: { text: "Be brief." } }));
  const last = await op.approve(await candidate({ retire: [gone.id] }));
  await erase(gone);
  const lessonsOf = async ({ id }) => (await op.get(`/v1/releases/${id}`)).lessons;
  const common = { total: 1, erased: [gone.id], removed: [] };
  expect(await lessonsOf(first)).toMatchObject({ ...common, added: [{ id: kept.id }] });
  expect(await lessonsOf(prompted)).toMatchObject({ ...common, added: [] });
  expect(await lessonsOf(last)).toMatchObject({ ...common, added: [] });

  await op.rollback(agent);
  await op.approve(await op.propose(agent, { prompt: { text: "Be kind." } }));
  expect(await served()).toEqual([kept.content]);
});

test("a situation that a person writes is kept, and only a true repeat is merged", async () => {
  const bare = await write(REFUNDS);
  const first = await write(REFUNDS, { situation: "When do refunds arrive?" });
  const wider = await write(REFUNDS, { situation: "When do my refunds arrive in Spain?" });
  expect([bare, first, wider].map(({ situation }) => situation)).toEqual([
    null,
    "When do refunds arrive?",
    "When do my refunds arrive in Spain?",
  ]);
  expect((await write(REFUNDS, { situation: "when do refunds arrive?" })).id).toBe(first.id);
});
