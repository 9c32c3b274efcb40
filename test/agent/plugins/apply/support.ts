import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import apply from "../../../../src/agent/plugins/apply/index.ts";
import { makeKey, signedInOperator } from "../../../support/operator.ts";
import { answering, startRelay } from "../../../support/relay.ts";
import { startTestService, type TestService } from "../../../support/service.ts";
import { captured, testFolder } from "../recorder/support/host.ts";

/** Where the copies of the plugin that a host loads meet. */
export const shared = globalThis[Symbol.for("spanwheel.apply.v1")];
export const PROMPT = { text: "Check exit codes.", mode: "append" };
export const HOST_MODEL = { name: "tuned", provider: "mock" };
const USER_TURN = captured("plain").find(({ hook }) => hook === "before_model_resolve").ctx;

async function relayForTest(target: string) {
  const relay = await startRelay(target);
  onTestFinished(relay.close);
  return relay;
}

/** One real service for a file. Each test gets an agent of its own, and a relay through which to reach it. */
export function agentsOfService() {
  let service: TestService;
  let operator: Awaited<ReturnType<typeof signedInOperator>>;
  beforeAll(async () => {
    service = await startTestService();
    operator = await signedInOperator(service.url, service.store);
  });
  afterAll(() => service.close());

  return async (agent = `support/${randomUUID()} ü`) => {
    const { key } = await makeKey(service.store, { scopes: ["agent", "ingest"], agent });
    const relay = await relayForTest(service.url);
    const path = encodeURIComponent(agent);
    return {
      relay,
      settings: { endpoint: relay.url, agent, key },
      propose: (proposal: object) => operator.propose(agent, proposal),
      async release(proposal: object) {
        const candidate = await operator.propose(agent, proposal);
        await operator.approve(candidate);
        return candidate;
      },
      rollback: () => operator.rollback(agent, null),
      answer: () => operator.get(`/v1/agents/${path}/release`),
      async turns() {
        await service.settled();
        return operator.trajectories(`agent=${path}`);
      },
    };
  };
}

/** A model endpoint as the probe sees it. */
export async function startEndpoint() {
  const endpoint = await relayForTest("");
  endpoint.fault = answering(200, { data: [] });
  return Object.assign(endpoint, { model: { name: "tuned", base_url: `${endpoint.url}/v1` } });
}

/** Loads the plugin as OpenClaw does, and lets a test play the host's part. */
export function loadApply(settings: object, { stateDir = testFolder(), host = {}, grants = {}, plugin = apply } = {}) {
  const [hooks, lines, services, providers] = [new Map(), [] as string[], [], []];
  const config = {
    models: { providers: { mock: {} } },
    plugins: { entries: { "spanwheel-apply": { hooks: { allowConversationAccess: true, ...grants } } } },
    ...host,
  };
  const api = {
    config,
    pluginConfig: { pollSeconds: 0.03, ...settings },
    logger: { info: (line) => lines.push(line), warn: (line) => lines.push(line) },
    runtime: {
      config: { current: () => config },
      state: { resolveStateDir: () => stateDir },
      modelConfig: { resolveDefaultModelForAgent: () => ({ provider: "mock", model: "base" }) },
    },
    on: (hook, handler) => hooks.set(hook, handler),
    registerService: (service) => services.push(service),
    registerProvider: (provider) => providers.push(provider),
  };
  plugin.register(api);
  const exit = () => {
    shared.watcher?.stop();
    Object.assign(shared, { watcher: undefined, warnings: [] });
  };
  onTestFinished(exit);
  return {
    hooks,
    lines,
    stateDir,
    service: services[0],
    provider: providers[0],
    /** Forgets all that a process would. */
    exit,
    reasons: () => lines.map((line) => /\[(\w+)\]$/.exec(line)?.[1]),
    /** Runs both hooks, and returns all that they asked of the host. */
    async turn(context = {}, event = {}) {
      const start = { ...USER_TURN, runId: randomUUID(), ...context };
      const routing = await hooks.get("before_model_resolve")?.(event, start);
      const routed = routing && { modelProviderId: routing.providerOverride, modelId: routing.modelOverride };
      return { ...routing, ...(await hooks.get("before_prompt_build")?.(event, { ...start, ...routed })) };
    },
    /** Replays the hook calls of a real run, and returns what each one gave. */
    async replay(scenario: string) {
      const [results, suffix] = [[], randomUUID()];
      for (const { hook, event, ctx } of captured(scenario)) {
        if (hooks.has(hook)) results.push(await hooks.get(hook)(event, { ...ctx, runId: ctx.runId + suffix }));
      }
      return results;
    },
  };
}
