// The test plays OpenClaw's part here. test/e2e/loop.test.ts runs the plugin in the real host.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import plugin from "../../../../src/agent/plugins/rollout/index.ts";
import { agentsOfReplicas, ORDER } from "../../../features/loop/rollouts/support.ts";
import { answering, hanging, startRelay } from "../../../support/relay.ts";
import { testFolder } from "../recorder/support/host.ts";

const newAgent = agentsOfReplicas();
const GRANTED = { hooks: { allowConversationAccess: true } };
const ANSWERED = { status: "ok", terminalReply: { text: "answered" } };
const endpointAt = (base_url: string) => ({ name: "tuned", base_url });

/** `turn` is what the host does with a task. */
function load(settings: object, { entries = {}, stateDir = testFolder(), turn = async (_context) => ANSWERED } = {}) {
  const [hooks, ends, warnings, deleted, services] = [new Map(), new Map(), [], [], []];
  const config = { plugins: { entries: { "spanwheel-rollout": GRANTED, "spanwheel-recorder": GRANTED, ...entries } } };
  plugin.register({
    config,
    pluginConfig: { training: true, endpoint: "http://127.0.0.1", agent: "main", concurrency: 1, ...settings },
    logger: { info() {}, warn: (line) => warnings.push(line) },
    runtime: {
      config: { current: () => config },
      state: { resolveStateDir: () => stateDir },
      modelConfig: { resolveDefaultModelForAgent: () => ({ provider: "mock", model: "base" }) },
      subagent: {
        run: async ({ sessionKey, idempotencyKey: runId }) =>
          void ends.set(runId, turn({ sessionKey, runId, modelProviderId: "mock", modelId: "base" })),
        waitForRun: ({ runId }) => ends.get(runId),
        deleteSession: async ({ sessionKey }) => void deleted.push(sessionKey),
      },
    },
    on: (hook, handler) => hooks.set(hook, handler),
    registerService: (service) => services.push(service),
    registerProvider() {},
  });
  const [service] = services;
  onTestFinished(() => service?.stop());
  return {
    config,
    hooks,
    ends,
    warnings,
    deleted,
    service,
    fire: (hook, context, event = {}) => hooks.get(hook)(event, context),
  };
}

/** An agent, and its worker behind a relay. */
async function working(settings = {}, options = {}) {
  const agent = await newAgent();
  const relay = await startRelay(agent.service.url);
  onTestFinished(relay.close);
  const start = () => {
    const host = load({ endpoint: relay.url, agent: agent.agent, key: agent.key, ...settings }, options);
    host.service.start();
    return host;
  };
  const stateOf = (id: string) => agent.store.rollouts.get(id);
  return { ...agent, relay, start, stateOf, host: start() };
}

test.each([
  ["not_training", { training: undefined }, {}],
  ["not_training", { training: false }, {}],
  ["beside_apply", {}, { "spanwheel-apply": {} }],
  ["recorder_missing", {}, { "spanwheel-recorder": { enabled: false } }],
  ["conversation_access_missing", {}, { "spanwheel-rollout": {} }],
  ["not_configured", { endpoint: undefined }, {}],
  ["not_configured", { concurrency: 0 }, {}],
  ["not_configured", { modelOrigins: ["127.0.0.1:8000"] }, {}],
])("it registers nothing, and says %s", (reason, settings, entries) => {
  // A refusal is not logged twice in a row.
  load({});
  const { hooks, service, warnings } = load(settings, { entries });
  expect([hooks.size, service, warnings]).toEqual([0, undefined, [expect.stringContaining(`[${reason}]`)]]);
});

test("it runs nothing once apply is switched on beside it", async () => {
  const { host, relay, enqueue, stateOf } = await working();
  await expect.poll(() => relay.requests).not.toEqual([]);
  host.config.plugins.entries["spanwheel-apply"] = { enabled: true };
  const id = await enqueue();
  await expect.poll(() => host.warnings.join()).toContain("[beside_apply]");
  expect([host.ends.size, (await stateOf(id)).report]).toEqual([0, null]);
});

test("a model at an origin that is not listed is refused before any turn", async () => {
  const [listed, unlisted] = [await startRelay(""), await startRelay("")];
  for (const { close } of [listed, unlisted]) onTestFinished(close);
  const { host, dispatcher } = await working({ modelOrigins: [listed.url] });
  const run = dispatcher();
  for (const address of [
    unlisted.url,
    listed.url.replace("//", "//user:password@"),
    listed.url.replace("http", "https"),
  ])
    expect(await run({ model: endpointAt(`${address}/v1`) })).toEqual({
      excluded: expect.stringContaining("modelOrigins"),
    });
  expect([host.ends.size, unlisted.requests]).toEqual([0, []]);
});

test("it runs no candidate whose endpoint serves other weights", async () => {
  const endpoint = Object.assign(await startRelay(""), { fault: answering(200, { data: [{ id: "tuned" }] }) });
  onTestFinished(endpoint.close);
  const { host, dispatcher } = await working({ modelOrigins: [endpoint.url] });
  const model = { ...endpointAt(`${endpoint.url}/v1`), weights_digest: `sha256:${"ab".repeat(32)}` };
  expect(await dispatcher()({ model })).toEqual({ excluded: expect.stringContaining("does not serve tuned") });
  expect(host.ends.size).toBe(0);
});

test("each task has a session of its own, and only its turn gets the arm", async () => {
  const seen = [];
  async function turn(context) {
    const routing = host.fire("before_model_resolve", context);
    const routed = { ...context, modelProviderId: routing?.providerOverride, modelId: routing?.modelOverride };
    const bystander = { ...context, sessionKey: "agent:main:main" };
    seen.push({
      ...context,
      ...routing,
      ...host.fire("before_prompt_build", routed),
      others: ["before_model_resolve", "before_prompt_build", "before_tool_call"].flatMap(
        (hook) => host.fire(hook, bystander) ?? [],
      ),
    });
    return ANSWERED;
  }
  const { host, enqueue, stateOf } = await working({ modelOrigins: ["http://127.0.0.1:1"] }, { turn });
  const arm = { prompt: { text: "Be careful.", mode: "append" }, model: endpointAt("http://127.0.0.1:1/v1") };
  const ids = [await enqueue("candidate", arm), await enqueue("baseline")];
  await expect.poll(() => stateOf(ids[1])).toMatchObject({ state: "reported" });
  expect(seen).toEqual([
    expect.objectContaining({
      modelOverride: "tuned",
      appendSystemContext: expect.stringContaining("Be careful."),
      others: [],
    }),
    { sessionKey: expect.any(String), runId: expect.any(String), modelProviderId: "mock", modelId: "base", others: [] },
  ]);
  expect(seen[0].sessionKey).not.toBe(seen[1].sessionKey);
  expect(host.deleted).toEqual(seen.map(({ sessionKey }) => sessionKey));
  expect((await stateOf(ids[0])).report).toMatchObject({ output: "answered", run_id: seen[0].runId });
});

test.each([
  ["Context overflow: prompt too large", { state: "reported", report: { outcome: "failed" } }],
  ["503 overloaded", { state: "queued", report: null, reason: "the run failed: 503 overloaded" }],
])("after %j the rollout is %j", async (error, state) => {
  const { enqueue, stateOf } = await working({}, { turn: async () => ({ status: "error", error }) });
  const id = await enqueue();
  await expect.poll(() => stateOf(id)).toMatchObject({ attempts: 1, ...state });
});

test("a lost lease blocks the tools of the task and its sub-agents, ends their sessions, and reports nothing", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const started = Promise.withResolvers();
  const turn = (context) => new Promise(() => started.resolve(context));
  const { host, relay, store, enqueue } = await working({}, { turn });
  const id = await enqueue();
  const parent = await started.promise;
  const child = { sessionKey: "agent:main:subagent:1" };
  host.fire("subagent_spawned", { requesterSessionKey: parent.sessionKey }, { childSessionKey: child.sessionKey });
  const blocked = () => [parent, child].map((context) => host.fire("before_tool_call", context)?.block);
  expect(blocked()).toEqual([undefined, undefined]);

  await store.rollouts.exclude({ id, state: "leased" }, "taken away");
  vi.advanceTimersByTime(5000);
  await expect.poll(() => host.deleted).toEqual([parent.sessionKey, child.sessionKey]);
  expect(blocked()).toEqual([true, true]);
  expect(relay.requests.filter(({ path }) => /report|abandon/.test(path))).toEqual([]);
});

test("a rollout's session that the host revives after a crash may do nothing", () => {
  const revived = { sessionKey: "agent:main:rollout-run_before" };
  const { fire } = load({});
  expect([fire("before_agent_run", revived), fire("before_tool_call", revived)]).toMatchObject([
    { outcome: "block" },
    { block: true },
  ]);
});

test("a lease that cannot be renewed in time counts as lost", async () => {
  const relay = await startRelay("");
  onTestFinished(relay.close);
  relay.fault = (response) => {
    relay.fault = hanging;
    answering(200, { rollout: { ...ORDER, id: "rol_1", lease: "l", lease_ms: 200 } })(response);
  };
  const host = load({ endpoint: relay.url }, { turn: () => new Promise(() => {}) });
  host.service.start();
  await expect.poll(() => host.warnings).toEqual([expect.stringContaining("stopped rol_1: the lease was lost")]);
});

test("a result that the service refuses is given back, and holds up no other", async () => {
  async function turn() {
    relay.fault = (response) => {
      relay.fault = undefined;
      answering(413, { error: "too_large", message: "too long" })(response);
    };
    return ANSWERED;
  }
  const { relay, dispatcher } = await working({}, { turn });
  expect(await dispatcher()()).toEqual({ excluded: "its result was refused: HTTP 413: too long" });
});

test("a result outlasts an outage of the service and a restart of the host", async () => {
  const stateDir = testFolder();
  async function turn() {
    relay.fault = answering(404, "a proxy's page");
    return ANSWERED;
  }
  const { host, relay, start, enqueue, stateOf } = await working({}, { stateDir, turn });
  const id = await enqueue();
  await expect.poll(() => host.warnings.join()).toContain("HTTP 404");
  await host.service.stop();
  await relay.mend();

  const restarted = start();
  await expect.poll(() => stateOf(id)).toMatchObject({ attempts: 1, report: { output: "answered" } });
  await expect.poll(() => readdirSync(join(stateDir, "spanwheel", "rollouts"))).toEqual([]);
  expect(restarted.ends.size).toBe(0);
});

test("a worker that is stopped gives its rollout back at once", async () => {
  const { host, enqueue, stateOf } = await working({}, { turn: () => new Promise(() => {}) });
  const id = await enqueue();
  await expect.poll(() => host.ends.size).toBe(1);
  await host.service.stop();
  expect(await stateOf(id)).toMatchObject({ state: "queued", reason: "the worker was stopped" });
});

test("a task with a history is not run without it", async () => {
  const entries = { "spanwheel-rollout": { hooks: { ...GRANTED.hooks, allowPromptInjection: false } } };
  const { host, dispatcher } = await working({}, { entries });
  const run = await dispatcher()({}, { history: [{ role: "user", content: "Earlier." }] });
  expect([run, host.ends.size]).toEqual([{ excluded: expect.stringContaining("allowPromptInjection") }, 0]);
});
