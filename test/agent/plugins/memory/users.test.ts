import { describe, expect, test } from "vitest";
import { captured } from "../recorder/support/host.ts";
import { agentsOfService, direct, loadMemory } from "./support.ts";

const newAgent = agentsOfService();
const ALLERGY = { kind: "preference", content: "Is allergic to walnuts." };
const ALICE = direct("1");
const inSession = (session: string) => ({ ...ALICE, sessionKey: `agent:main:${session}` });

async function knowingAlice(settings = {}) {
  const agent = await newAgent();
  const host = loadMemory({ ...agent.settings, ...settings });
  const { text } = await (await host.turn("hello", ALICE)).call("remember", ALLERGY);
  return { ...agent, host, id: /id (\S+)\.$/.exec(text)?.[1] };
}

describe("a sender's memory", () => {
  test.each(["telegram:direct:1", "telegram:work:direct:1", "telegram:direct:1:thread:9"])(
    "is recalled in %s",
    async (session) => {
      const { host } = await knowingAlice();
      expect((await host.turn("Lunch?", inSession(session))).block).toContain("- (preference) Is allergic to walnuts.");
    },
  );

  test.each([
    ["another sender", direct("2")],
    ["the same id on another channel", direct("1", "discord")],
  ])("cannot be seen or erased by %s, whatever the model passes", async (_name, other) => {
    const { host, id } = await knowingAlice();
    const turn = await host.turn("Who is allergic to walnuts?", other);
    const asAlice = { user_id: "telegram:1", sender: "1" };
    expect(turn.block).toBe("");
    expect((await turn.call("list_memories", asAlice)).text).toBe("Memories: 0.");
    expect((await turn.call("recall", { ...asAlice, query: "walnuts" })).text).toBe("Notes found: 0.");
    expect((await turn.call("forget", { ...asAlice, id })).status).toBe("error");
    expect((await turn.call("forget", { ...asAlice, all: true })).text).toBe("Memories erased: 0.");
    expect((await host.turn("Lunch?", ALICE)).block).toContain("walnuts");
  });

  test.each([
    ["direct messages only", inSession("telegram:group:-5")],
    ["direct messages only", inSession("slack:channel:c1:thread:2")],
    ["direct messages only", inSession("telegram:group:direct:1")],
    ["senders share this session", inSession("main")],
    ["senders share this session", inSession("direct:1")],
    ["senders share this session", { ...ALICE, sessionKey: "global" }],
    ["the sender is unknown", { ...ALICE, senderId: undefined }],
    ["the sender is unknown", direct("gateway-client", "webchat")],
  ])("is neither recalled nor stored, since %s: %j", async (why, from) => {
    const { host } = await knowingAlice();
    const turn = await host.turn("Who is allergic to walnuts?", from);
    expect([turn.block, (await turn.call("recall", { query: "walnuts" })).text]).toEqual(["", "Notes found: 0."]);
    for (const tool of ["remember", "list_memories", "forget"])
      expect(await turn.call(tool, { ...ALLERGY, all: true })).toEqual({
        status: "error",
        text: expect.stringContaining(why),
      });
    expect(host.reasons()).toEqual(why.startsWith("senders") ? ["shared_session"] : []);
  });

  test("is there in every user's turn of a single-user install", async () => {
    const { host } = await knowingAlice({ singleUser: true });
    for (const from of [{}, direct("2", "discord"), inSession("telegram:group:-5")])
      expect((await host.turn("Lunch?", from)).block).toContain("walnuts");
  });

  test("reaches another agent only once both are in one namespace, and stays the first one's", async () => {
    const [first, second] = [await newAgent({ namespace: "shop" }), await newAgent()];
    await (await loadMemory(first.settings).turn("hello", ALICE)).call("remember", ALLERGY);
    const host = loadMemory(second.settings);
    expect((await host.turn("Lunch?", ALICE)).block).toBe("");
    await second.configure({ namespace: "shop" });
    expect((await host.turn("Lunch?", ALICE)).block).toContain("walnuts");
    expect((await host.turn("Lunch?", direct("2"))).block).toBe("");
    const { items } = await second.client.call("/v1/memories/list", { user_id: "telegram:1" });
    expect(items).toMatchObject([{ agent: first.agent }]);
  });
});

describe("a turn that no user of the agent started", () => {
  test.each([
    ["a sub-agent", { sessionKey: "agent:main:subagent:1" }],
    ["a cron job", { sessionKey: "agent:main:cron:1:run:2", trigger: "cron" }],
    ["a rollout", { sessionKey: "agent:main:rollout-1" }],
    ["another agent", { sessionKey: "agent:second:main", agentId: "second" }],
  ])("gets no block and no tools: %s", async (_name, from) => {
    const { host, relay } = await knowingAlice({ singleUser: true });
    const before = relay.requests.length;
    expect(await host.turn("Lunch?", from)).toMatchObject({ block: "", tools: [] });
    expect(relay.requests).toHaveLength(before);
  });

  test("cannot use the tools of the user's turn before it", async () => {
    const { host } = await knowingAlice({ singleUser: true });
    const { ctx } = captured("heartbeat").find(({ hook }) => hook === "before_prompt_build");
    const heartbeat = await host.turn("Lunch?", { ...ctx, sessionKey: ALICE.sessionKey });
    expect(heartbeat.block).toBe("");
    expect(await heartbeat.call("forget", { all: true })).toMatchObject({
      text: expect.stringContaining("a user started"),
    });
  });
});
