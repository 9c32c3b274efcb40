import { afterAll, beforeAll, expect, test } from "vitest";
import { makeKey, signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { agentOn } from "./support.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
});
afterAll(() => service.close());

const keyed = async (scopes, agent?: string) =>
  clientOf(service.url, (await makeKey(service.store, { scopes, agent })).key);
const setSettings = (client, agent: string, settings: object) =>
  client.request(`/v1/agents/${agent}/memory-settings`, {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(settings),
  });

test("a rating becomes a lesson, which is approved, recalled and credited with the turn's reward", async () => {
  const agent = await keyed(["agent"], "shop");
  await setSettings(op, "shop", { holdout_rate: 0 });
  await agent.call("/v1/recall", { query: "Ship billing", conversation_id: "a", run_id: "a1" });
  const rating = { conversation_id: "a", run_id: "a2", correction: "Run make release", question: "Ship billing" };
  const { lesson_id } = await agent.call("/v1/ratings", rating);
  expect((await op.get("/v1/feedback?agent=shop")).items).toMatchObject([{ target: { type: "run_id", id: "a1" } }]);
  expect(await op.get("/v1/agents/shop/lessons?status=proposed")).toMatchObject({
    items: [{ id: lesson_id }],
    totals: { proposed: 1, served: 0 },
  });

  await op.approve(await op.propose("shop", { lessons: { add: [lesson_id] } }));
  const { recall_id, lessons } = await agent.call("/v1/recall", { query: "can you ship billing?", run_id: "b1" });
  expect(lessons).toEqual([
    {
      id: lesson_id,
      agent: "shop",
      kind: "lesson",
      name: null,
      situation: "Ship billing",
      content: "Run make release",
    },
  ]);
  const { id } = await agentOn(service.store, "shop").record({ run: "b1" });
  await agent.call("/v1/feedback", { run_id: "b1", score: true });
  await expect.poll(() => op.get(`/v1/lessons/${lesson_id}`), { timeout: 20_000 }).toMatchObject({ helpful: 1 });
  expect((await op.get(`/v1/recalls/${recall_id}`)).turn).toMatchObject({ trajectory_id: id, reward: 1 });
  expect((await op.get(`/v1/agents/shop/recalls?trajectory_id=${id}`)).items).toMatchObject([{ id: recall_id }]);
});

test("bad requests are refused with their cause", async () => {
  const agent = await keyed(["agent"]);
  const memory = { agent: "a", user_id: "sms:1", kind: "fact", content: "x" };
  const cases = [
    ["/v1/recall", { query: "q" }, 400, /name the agent/],
    ["/v1/memories", { ...memory, user_id: undefined }, 400, /user_id/],
    ["/v1/memories", { ...memory, user_id: "a\0b" }, 400, /NUL/],
    ["/v1/memories", { ...memory, content: " \n" }, 400, /blank/],
    ["/v1/memories", { ...memory, content: "x".repeat(2001) }, 400, /2000/],
    ["/v1/memories/forget", { agent: "a", user_id: "sms:1" }, 400, /either id, or all/],
    ["/v1/ratings", { agent: "a", conversation_id: "c" }, 400, /score, a comment or a correction/],
    ["/v1/skills/view", { agent: "a", name: "?!" }, 404, /no skill/],
    ["/v1/agents/a/lessons", { content: "x" }, 403, /manage/],
    ["/v1/agents/a/replay", {}, 403, /manage/],
  ] as const;
  for (const [path, body, status, message] of cases) {
    const response = await agent.post(path, body);
    expect([path, response.status, (await response.json()).message]).toEqual([
      path,
      status,
      expect.stringMatching(message),
    ]);
  }
  expect((await agent.post("/v1/recall", { agent: "a", query: `\0\ud800${"word ".repeat(100_000)}` })).status).toBe(
    200,
  );
});

test("a bound key reaches no other agent's lessons, memories or recalls, and no key joins a namespace", async () => {
  const theirs = agentOn(service.store, "theirs");
  const [{ id }, { recall_id }] = [await theirs.add("Be brief"), await theirs.recall("hello")];
  const mine = await keyed(["agent", "read", "manage"], "mine");
  const responses = [
    await mine.request(`/v1/lessons/${id}`),
    await mine.post(`/v1/lessons/${id}/dismiss`, {}),
    await mine.post("/v1/agents/mine/lessons", { content: "Be long", replaces: id }),
    await mine.request(`/v1/recalls/${recall_id}`),
    await mine.post("/v1/memories/list", { agent: "theirs", user_id: "sms:1" }),
    await mine.post("/v1/agents/theirs/replay", {}),
    await setSettings(mine, "mine", { namespace: "theirs" }),
  ];
  expect(responses.map(({ status }) => status)).toEqual([404, 404, 404, 404, 403, 403, 403]);
});

test("the judge report pairs each dimension with real feedback", async () => {
  const shop = agentOn(service.store, "judged");
  for (const [index, score] of [1, 0, null].entries()) {
    const { id } = await shop.record();
    const given = await shop.feedback({ trajectory_id: id, score, comment: "seen" });
    const { trajectory_id, ...stored } = given;
    const dimensions = { solved: score ?? 1, polite: 1 };
    await service.store.feedback.add({
      ...stored,
      id: `fb_${index}`,
      source: "judge",
      name: "m",
      score: 1,
      dimensions,
    });
  }
  expect((await op.get("/v1/agents/judged/judge-report")).items).toMatchObject([
    { judge: "m", dimension: "solved", turns: 2, agreement: 1, verdict: "too_little_data" },
    { judge: "m", dimension: "polite", turns: 2, agreement: 0.5 },
  ]);
});

test("a replay can run each turn on a worker, with the arm's lessons in its prompt and no memories", async () => {
  const lab = agentOn(service.store, "lab");
  await lab.release({ prompt: { text: "Be brief." } });
  await lab.add("Refunds go back to the card");
  await lab.add("Parcels go by courier");
  await lab.propose({ lessons: { add: "proposed" } });
  await lab.remember("sms:1", "Had a refund in May");
  await lab.record({ input: "I want a refund", user: "sms:1" });

  const replaying = op.call("/v1/agents/lab/replay", { run: true });
  for (let served = 0; served < 3; served++) {
    const { rollout } = await op.call("/v1/agents/lab/rollouts/claim", { wait_ms: 20_000 });
    await op.post(`/v1/rollouts/${rollout.id}/report`, {
      lease: rollout.lease,
      output: rollout.prompt?.text ?? "bare",
    });
  }
  const [none, active, candidate] = (await replaying).items[0].arms.map(({ run }) => run.output);
  expect([none, active]).toEqual(["bare", "Be brief."]);
  expect(candidate).toMatch(/^Be brief\..*back to the card/s);
  expect(candidate).not.toMatch(/courier|in May/);
});
