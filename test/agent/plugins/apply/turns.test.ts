import { expect, test, vi } from "vitest";
import { releaseBlock, releaseDigest } from "../../../../src/model/release.ts";
import { answering, nextPoll } from "../../../support/relay.ts";
import { agentsOfService, HOST_MODEL, loadApply, PROMPT } from "./support.ts";

const newAgent = agentsOfService();
const PAIR = { prompt: PROMPT, model: HOST_MODEL };
const ROUTED = { providerOverride: "mock", modelOverride: "tuned" };

async function released(proposal: object, settings = {}, options = {}) {
  const agent = await newAgent();
  const { digest } = await agent.release(proposal);
  const block = releaseBlock(digest, PROMPT.text);
  return { ...agent, block, host: loadApply({ ...agent.settings, ...settings }, options) };
}

test("a candidate changes nothing, an approval the next turn, and a rollback the one after", async () => {
  const agent = await newAgent();
  await agent.propose(PAIR);
  const host = loadApply(agent.settings);
  expect(await host.turn()).toEqual({});
  const { digest } = await agent.release(PAIR);
  await expect.poll(host.turn).toEqual({ ...ROUTED, appendSystemContext: releaseBlock(digest, PROMPT.text) });
  await agent.rollback();
  await expect.poll(host.turn).toEqual({});
  expect(host.lines).toEqual([]);
});

test("a replacing prompt takes the place of the host's", async () => {
  const { host, block } = await released({ prompt: { ...PROMPT, mode: "replace" } });
  expect(await host.turn()).toEqual({ systemPrompt: block });
});

test("a model alone leaves the prompt as it is", async () => {
  expect(await (await released({ model: HOST_MODEL })).host.turn()).toEqual(ROUTED);
});

test("a release that holds only lessons is nothing to apply, and no error", async () => {
  const { relay, settings } = await newAgent();
  const content = { agent: settings.agent, prompt: null, model: null, lessons_digest: "v1:lessons" };
  relay.fault = answering(200, { release: { ...content, id: "r", digest: releaseDigest(content) }, generation: 1 });
  const host = loadApply(settings);
  expect([await host.turn(), host.lines]).toEqual([{}, []]);
});

test("a turn keeps what it began with through its retries", async () => {
  const { host, block, relay, rollback, release } = await released(PAIR);
  await host.turn({ runId: "with" });
  await rollback();
  await nextPoll(relay);
  expect(await host.turn({ runId: "with" })).toEqual({ ...ROUTED, appendSystemContext: block });
  expect(await host.turn({ runId: "without" })).toEqual({});
  await release(PAIR);
  await expect.poll(host.turn).toMatchObject(ROUTED);
  expect(await host.turn({ runId: "without" })).toEqual({});
});

test("a fallback, or a model that the user chose, gets neither half", async () => {
  const { host } = await released(PAIR);
  expect(await host.turn({ runId: "falls-back" })).toMatchObject(ROUTED);
  expect(await host.turn({ runId: "falls-back", modelId: "spare" })).toEqual({});
  expect(await host.turn({ modelProviderId: "other" })).toEqual({});
  expect(host.reasons()).toEqual(["other_model"]);
});

const CHILD = { sessionKey: "agent:main:subagent:1", modelId: "tuned" };
const TO_PRIMARY = { providerOverride: "mock", modelOverride: "base" };

test.each([
  ["that inherited the release's model goes back to the agent's own", CHILD, {}, TO_PRIMARY],
  ["that inherited an endpoint's model goes back too", { ...CHILD, modelProviderId: "spanwheel" }, {}, TO_PRIMARY],
  ["on another model keeps it", { ...CHILD, modelId: "small" }, {}, {}],
  ["whose model is in the config keeps it", CHILD, { defaults: { subagents: { model: "mock/tuned" } } }, {}],
  ["of another agent keeps its model", { ...CHILD, agentId: "second", sessionKey: "agent:second:subagent:1" }, {}, {}],
])("a sub-agent %s", async (_, context, agents, asked) => {
  const { host } = await released(PAIR, {}, { host: { agents } });
  await expect.poll(host.turn).toMatchObject(ROUTED);
  expect(await host.turn(context)).toEqual(asked);
});

test.each([
  ["plain", 1, []],
  ["chat-send", 1, []],
  ["local-exec-exit-3", 1, []],
  ["model-retry", 3, []],
  ["subagent", 1, ["turn_subagent"]],
  ["cron", 0, ["turn_cron"]],
  ["heartbeat", 0, ["turn_heartbeat"]],
  ["second-agent", 0, ["turn_other_agent"]],
  ["rollout-embedded", 0, ["turn_rollout"]],
  ["rollout-subagent-run", 0, ["turn_rollout"]],
  ["background-exit-wakes-session", 0, ["turn_rollout"]],
])("the captured run %s gets the prompt %i times", async (scenario, times, reasons) => {
  const { host, block } = await released({ prompt: PROMPT });
  expect((await host.replay(scenario)).filter(Boolean)).toEqual(Array(times).fill({ appendSystemContext: block }));
  expect(host.reasons()).toEqual(reasons);
});

test.each([
  ["turn_unknown", { sessionKey: undefined }, {}],
  ["turn_unknown", { sessionKey: "bare" }, {}],
  ["turn_unknown", { agentId: undefined }, {}],
  ["turn_unknown", { runId: undefined }, {}],
  ["turn_unknown", { trigger: undefined }, {}],
  ["turn_unknown", { trigger: "memory" }, {}],
  ["turn_other_agent", { sessionKey: "agent:second:main" }, {}],
  ["turn_rollout", { sessionKey: "agent:main:Rollout-7" }, {}],
  ["turn_cron", { sessionKey: "agent:main:cron:job" }, {}],
  ["turn_internal", { inputProvenance: { kind: "internal_system" } }, {}],
  ["turn_internal", {}, { prompt: "[Inter-session message] sourceTool=sessions_send isUser=false\nhello" }],
])("%s: %o %o gets nothing", async (reason, context, event) => {
  const { host } = await released(PAIR);
  expect([await host.turn(context, event), host.reasons()]).toEqual([{}, [reason]]);
  expect(await host.turn()).toMatchObject(ROUTED);
});

test.each([
  ["the only agent", {}, { entries: { ops: {} } }, "ops"],
  [
    "hostAgent, as people spell it",
    { hostAgent: " Night Ops" },
    { entries: { main: {}, "night-ops": {} } },
    "night-ops",
  ],
  ["an agent of an older config's list", { hostAgent: "ops" }, { list: [{ id: "main" }, { id: "Ops" }] }, "ops"],
])("the release goes to %s", async (_, settings, agents, agentId) => {
  const { host } = await released(PAIR, settings, { host: { agents } });
  expect(await host.turn({ agentId, sessionKey: `agent:${agentId}:main` })).toMatchObject(ROUTED);
  expect(await host.turn()).toEqual({});
});

test.each([
  ["agent_unknown", PAIR, {}, { host: { agents: { entries: { main: {}, second: {} } } } }],
  ["agent_unknown", PAIR, { hostAgent: "mian" }, {}],
  ["prompt_injection_denied", PAIR, {}, { grants: { allowPromptInjection: false } }],
  ["provider_unknown", { ...PAIR, model: { name: "tuned", provider: "absent" } }, {}, {}],
])("%s applies neither half, and is said once", async (reason, proposal, settings, options) => {
  const { host } = await released(proposal, settings, options);
  expect([await host.turn(), await host.turn(), host.reasons()]).toEqual([{}, {}, [reason]]);
});

test("a built-in provider counts once the host's config lists the model", async () => {
  const agents = { defaults: { models: { "mock/tuned": {} } } };
  const { host } = await released(PAIR, {}, { host: { models: {}, agents } });
  expect(await host.turn()).toMatchObject(ROUTED);
});

test("applyModel: false registers no hook or provider for the model, and warns", async () => {
  const { host, block } = await released(PAIR, { applyModel: false });
  expect([[...host.hooks.keys()], host.provider]).toEqual([["before_prompt_build"], undefined]);
  expect(await host.turn()).toEqual({ appendSystemContext: block });
  expect(host.lines).toEqual([expect.stringMatching(/pair that was evaluated \[model_off\]/)]);
});

test("applyPrompt: false registers no hook for the prompt, and warns", async () => {
  const { host } = await released(PAIR, { applyPrompt: false }, { grants: { allowPromptInjection: false } });
  expect([[...host.hooks.keys()], await host.turn()]).toEqual([["before_model_resolve"], ROUTED]);
  expect(host.reasons()).toEqual(["prompt_off"]);
});

test.each([
  [{ applyPrompt: false, applyModel: false }, ["prompt_off", "model_off"]],
  [{ endpoint: undefined }, ["not_configured"]],
  [{ endpoint: "localhost:4318" }, ["not_configured"]],
  [{ agent: "" }, ["not_configured"]],
  [{ modelKeys: { "models.example.com": "secret" } }, ["not_configured"]],
])("%o registers nothing", async (settings, reasons) => {
  const { host } = await released(PAIR, settings);
  expect([host.hooks.size, host.service, host.provider, host.reasons()]).toEqual([0, undefined, undefined, reasons]);
});

test("copies of the module share one fetch and one warning", async () => {
  const options = { grants: { allowConversationAccess: false } };
  const { host: full, settings, relay } = await released(PAIR, { pollSeconds: 0 }, options);
  vi.resetModules();
  const plugin = (await import("../../../../src/agent/plugins/apply/index.ts")).default;
  const discovery = loadApply({ ...settings, pollSeconds: 0 }, { ...options, plugin, stateDir: full.stateDir });
  full.service.start();
  await expect.poll(discovery.turn).toMatchObject(ROUTED);
  expect([relay.requests.length, full.reasons(), discovery.lines]).toEqual([1, ["conversation_access_missing"], []]);
});
