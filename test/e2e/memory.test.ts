import { afterAll, beforeAll, expect, test } from "vitest";
import { agentOn } from "../features/memory/support.ts";
import { spanwheelJson } from "../support/cli.ts";
import { signedInOperator } from "../support/operator.ts";
import { hanging, type Relay, startRelay } from "../support/relay.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { byScenario, type ModelServer, type Reply, startModelServer } from "./support/model-server.ts";
import { createHome, type Gateway, type Home, startGateway } from "./support/openclaw.ts";
import { startTelegram, type Telegram } from "./support/telegram.ts";

const [ALICE, BOB, CAROL, GROUP] = [101, 202, 303, -900];
const CORRECTION = "Refunds take fourteen days to arrive.";
const ALLERGY = "Is allergic to walnuts.";
const BLOCK = "<spanwheel-learned-context";
const use = (tool: string, parameters = {}): Reply => ({ calls: [[tool, parameters]] });
const play = byScenario({
  correct: [use("rate_last_turn", { score: 0, correction: CORRECTION })],
  remember: [use("remember", { kind: "preference", content: ALLERGY })],
  tea: [use("remember", { kind: "preference", content: "Drinks oolong." })],
  search: [use("list_memories"), use("recall", { query: "allergic" })],
  skill: [use("skill_view", { name: "export-invoices" })],
});

let service: TestService;
let operator: Awaited<ReturnType<typeof signedInOperator>>;
let relay: Relay;
let model: ModelServer;
let telegram: Telegram;
let home: Home;
let gateway: Gateway;

const turnsOf = (session: string) => operator.trajectories(`conversation_id=agent:main:${session}`);

/** Runs a turn to its answer, and gives all that the model was sent in it. */
async function sentFor(run: () => Promise<string | undefined>) {
  const from = model.requests.length;
  expect(await run()).toBe("done");
  expect(model.requests.length).toBeGreaterThan(from);
  return JSON.stringify(model.requests.slice(from).map(({ messages }) => messages));
}
const say = (sender: number, text: string, group?: number) => sentFor(() => telegram.say(sender, text, group));
const ask = (session: string, text: string) =>
  sentFor(async () => (await gateway.ask(`agent:main:${session}`, text)).answer);

beforeAll(async () => {
  [service, model, telegram] = await Promise.all([startTestService(), startModelServer(play), startTelegram()]);
  operator = await signedInOperator(service.url, service.store);
  relay = await startRelay(service.url);
  await agentOn(service.store, "support").configure();
  home = createHome(model.url, (config) => ({
    ...config,
    tools: { ...config.tools, profile: "coding" },
    session: { dmScope: "per-channel-peer" },
    // Carol's messages go where OpenClaw puts everyone's by default.
    bindings: [
      {
        agentId: "main",
        match: { channel: "telegram", peer: { kind: "direct", id: String(CAROL) } },
        session: { dmScope: "main" },
      },
    ],
    channels: { telegram: telegram.config },
    plugins: {
      ...config.plugins,
      allow: [...config.plugins.allow, "telegram"],
      // A busy machine must not pass for a slow service.
      entries: { "spanwheel-memory": { config: { deadlineMs: 8000 } } },
    },
  }));
  const flags = ["--memory", "--content", "--url", relay.url, "--agent", "support", "--data", service.data];
  await spanwheelJson(["connect", "openclaw", ...flags], { env: home.env });
  gateway = await startGateway(home, { withChannels: true });
  await telegram.polled;
  await ask("first", "hello");
});

afterAll(async () => {
  await gateway?.stop();
  for (const server of [relay, telegram, model, service]) await server?.close();
  home?.remove();
});

test("a correction reaches other conversations only while approved, and only for a related question", async () => {
  await say(ALICE, "How long do refunds take?");
  await say(ALICE, "That is wrong. scenario:correct");
  const { items } = await operator.get("/v1/agents/support/lessons");
  expect(items).toMatchObject([{ status: "proposed", content: CORRECTION, situation: "How long do refunds take?" }]);
  await expect
    .poll(() => turnsOf(`telegram:direct:${ALICE}`))
    .toMatchObject([{ reward: 0 }, { reward: null, tool_calls: [{ name: "rate_last_turn", outcome: "ok" }] }]);

  const related = "When will my refund arrive?";
  expect(await say(BOB, related)).not.toContain(CORRECTION);
  const candidate = await operator.propose("support", { lessons: { add: [items[0].id] } });
  expect(await say(BOB, related)).not.toContain(CORRECTION);

  await operator.approve(candidate);
  expect(await say(BOB, related)).toContain(CORRECTION);
  expect(await ask("related", related)).toContain(CORRECTION);
  // In the same session, so this also shows that the block is not in its history.
  expect(await say(BOB, "What is the capital of Peru?")).not.toContain(CORRECTION);

  await operator.rollback("support", null);
  expect(await say(BOB, related)).not.toContain(CORRECTION);
  await expect.poll(() => turnsOf("related")).toMatchObject([{ complete: true, input: related }]);
});

test("one sender's memory appears in no other's request, nor in a group, nor without a sender", async () => {
  await say(ALICE, "scenario:remember");
  expect(await say(ALICE, "Plan my lunch. scenario:none")).toMatch(/About this user:\\n- \(preference\) Is allergic/);
  expect(await say(ALICE, "scenario:search")).toMatch(/Memories: 1\..*walnuts.*Notes found: 1\..*walnuts/);

  const question = "Who is allergic to what? scenario:search";
  const [bob, group, nobody] = [
    await say(BOB, question),
    await say(ALICE, question, GROUP),
    await ask("http", question),
  ];
  expect(bob + group + nobody).not.toContain("walnuts");
  expect(bob).toMatch(/Memories: 0\..*Notes found: 0\./);
  expect(group).toContain("direct messages only");
  expect(nobody).toContain("the sender is unknown");
});

test("nothing is stored from a group, or from a session that senders share", async () => {
  expect(await say(BOB, "scenario:tea", GROUP)).toContain("direct messages only");
  expect(await say(CAROL, "scenario:tea")).toContain("senders share this session");
  expect(gateway.log()).toContain("[shared_session]");
  expect(await say(BOB, "Plan my lunch. scenario:none")).not.toContain("oolong");
});

test("no recorded turn holds a block, or a memory that the model did not write itself", async () => {
  const session = `telegram:direct:${ALICE}`;
  await expect.poll(async () => (await turnsOf(session)).at(-1)).toMatchObject({ input: "scenario:search" });
  const [lunch, search] = (await turnsOf(session)).slice(-2);
  expect(lunch.input).toBe("Plan my lunch. scenario:none");
  expect(search.tool_calls).toMatchObject([
    { name: "list_memories", outcome: "ok" },
    { name: "recall", outcome: "ok" },
  ]);
  for (const { trace_id } of [lunch, search])
    expect(JSON.stringify(await operator.get(`/v1/traces/${trace_id}`))).not.toMatch(/walnuts|learned-context/);
});

test("a skill is listed by name, and skill_view shows it", async () => {
  const skill = { name: "export-invoices", content: "Open Billing, then choose Download." };
  const { id } = await operator.call("/v1/agents/support/lessons", skill);
  await operator.approve(await operator.propose("support", { lessons: { add: [id] } }));
  const listing = await ask("skill", "hello");
  expect([listing.includes("- export-invoices"), listing.includes(skill.content)]).toEqual([true, false]);
  expect(await ask("skill", "scenario:skill")).toContain(skill.content);
});

test.each([
  ["hanging", "service_timeout", () => Object.assign(relay, { fault: hanging })],
  ["down", "service_unreachable", () => relay.close()],
])("with the service %s, the turn still completes", async (session, reason, breakService) => {
  breakService();
  const sent = await ask(session, "scenario:skill");
  expect(sent).toContain(`Memory is unavailable, so this may not have been done (${reason})`);
  expect(sent).not.toContain(BLOCK);
  expect(gateway.log()).toContain(`[${reason}]`);
  await relay.mend();
  expect(await ask(session, "hello again scenario:none")).toContain(BLOCK);
});
