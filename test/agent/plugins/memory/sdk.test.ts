import { expect, onTestFinished, test } from "vitest";
import { createMemory, startSpanwheel } from "../../../../src/agent/sdk/index.ts";
import { answering, hanging } from "../../../support/relay.ts";
import { agentsOfService } from "./support.ts";

const newAgent = agentsOfService();
const CORRECTION = "Refunds take fourteen days to arrive.";

async function start() {
  const agent = await newAgent();
  const spanwheel = startSpanwheel({ ...agent.settings, content: true });
  onTestFinished(async () => void (await spanwheel.shutdown()));
  async function turns() {
    await spanwheel.flush();
    await agent.service.settled();
    return agent.operator.trajectories(`agent=${agent.agent}`);
  }
  return { ...agent, spanwheel, turns, memory: createMemory({ ...agent.settings, timeoutMs: 20_000 }) };
}

test("a memory reaches its own user's prompt, and is not recorded even when that prompt is", async () => {
  const { memory, spanwheel, turns, agent } = await start();
  const { id } = await memory.remember({ userId: "alice", content: "Is allergic to walnuts." });
  const query = "Are there walnuts in it?";
  for (const userId of ["bob", undefined]) expect((await memory.recall({ query, userId })).prepend(query)).toBe(query);
  const recalled = await memory.recall({ query, userId: "alice" });
  expect(recalled.memories).toEqual([
    { id, agent, kind: "fact", content: "Is allergic to walnuts.", createdAt: expect.any(Date) },
  ]);
  expect(recalled.prepend(query)).toMatch(/^<spanwheel-learned-context.*allergic.*>\n\nAre there walnuts in it\?$/s);

  const listed = await spanwheel.turn({ input: recalled.prepend(query) }, () =>
    spanwheel.tool({ name: "list" }, async () => (await memory.list({ userId: "alice" })).context),
  );
  expect(listed).toContain(`[id ${id}] Is allergic`);
  expect(await turns()).toMatchObject([{ input: query }]);
  expect(JSON.stringify(await turns())).not.toContain("allergic");

  expect(await memory.forget({ userId: "bob", id })).toEqual({ ok: true, forgotten: 0 });
  expect(await memory.forget({ userId: "alice", all: true })).toEqual({ ok: true, forgotten: 1 });
});

test("a correction rates the last turn, and its lesson is recalled once approved", async () => {
  const { memory, spanwheel, turns, approve } = await start();
  spanwheel.turn({ input: "How long do refunds take?", conversationId: "c" }, () => "A month.");
  await turns();
  const { lessonId } = await memory.rateLastTurn({ conversationId: "c", score: false, correction: CORRECTION });
  await expect.poll(turns).toMatchObject([{ reward: 0 }]);
  const query = "When does my refund arrive?";
  expect((await memory.recall({ query })).lessons).toEqual([]);
  await approve();
  expect((await memory.recall({ query })).lessons).toMatchObject([{ id: lessonId, content: CORRECTION }]);
});

test("a skill that was not recalled is named, and can be viewed", async () => {
  const { memory, operator, agent, approve } = await start();
  const skill = { name: "export-invoices", content: "Open Billing, then choose Download." };
  await operator.call(`/v1/agents/${agent}/lessons`, skill);
  expect(await memory.viewSkill(skill)).toMatchObject({ ok: false, reason: "refused" });
  await approve();
  expect((await memory.recall({ query: "hello" })).otherSkills).toEqual([skill.name]);
  expect(await memory.viewSkill(skill)).toMatchObject({ skill, context: expect.stringContaining(skill.content) });
});

test("a recall inside a turn names that turn's trace", async () => {
  const { memory, spanwheel, relay } = await start();
  const sent = Promise.withResolvers();
  relay.fault = async (response) => {
    sent.resolve(await new Response(response.req).json());
    answering(200, { recall_id: "r", holdout: true, lessons: [], memories: [], other_skills: [] })(response);
  };
  await spanwheel.turn({}, async ({ traceId }) => {
    expect(await memory.recall({ query: "hello" })).toMatchObject({ recallId: "r", holdout: true, context: "" });
    expect(await sent.promise).toMatchObject({ trace_id: traceId });
    relay.fault = undefined;
  });
});

test("a score that is no number is refused, not dropped", async () => {
  const { memory } = await start();
  const rating = { conversationId: "c", score: Number.NaN, comment: "Fine." };
  expect(await memory.rateLastTurn(rating)).toEqual({
    ok: false,
    reason: "refused",
    error: expect.stringContaining("score"),
  });
});

test.each([
  ["service_timeout", {}],
  ["not_configured", { endpoint: "spanwheel:4318" }],
])("%s: a recall gives nothing and warns once, and other calls say that they failed", async (reason, options) => {
  const { settings, relay } = await newAgent();
  relay.fault = hanging;
  const warnings: string[] = [];
  const memory = createMemory({ ...settings, ...options, timeoutMs: 50, onWarning: (text) => warnings.push(text) });
  for (const query of ["one", "two"])
    expect(await memory.recall({ query })).toMatchObject({ recallId: null, context: "" });
  expect(await memory.forget({ userId: "alice", all: true })).toMatchObject({ ok: false, reason });
  expect(warnings).toEqual([expect.stringContaining(`[${reason}]`)]);
});
