import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import memory from "../../../../src/agent/plugins/memory/index.ts";
import { agentOn } from "../../../features/memory/support.ts";
import { makeKey, signedInOperator } from "../../../support/operator.ts";
import { startRelay } from "../../../support/relay.ts";
import { clientOf, startTestService, type TestService } from "../../../support/service.ts";
import { captured } from "../recorder/support/host.ts";

const USER_TURN = captured("plain").find(({ hook }) => hook === "before_prompt_build").ctx;

/** Where the host puts a direct message under `session.dmScope: "per-channel-peer"`. */
export const direct = (senderId: string, channel = "telegram") => ({
  sessionKey: `agent:main:${channel}:direct:${senderId}`,
  channel,
  senderId,
});

/** One real service for a file. Each test gets an agent of its own, and a relay through which to reach it. */
export function agentsOfService() {
  let service: TestService;
  let operator: Awaited<ReturnType<typeof signedInOperator>>;
  beforeAll(async () => {
    service = await startTestService();
    operator = await signedInOperator(service.url, service.store);
  });
  afterAll(() => service.close());

  return async (memorySettings = {}) => {
    const agent = randomUUID();
    const { key } = await makeKey(service.store, { scopes: ["agent", "ingest"], agent });
    const relay = await startRelay(service.url);
    onTestFinished(relay.close);
    const configure = (changes: object) => agentOn(service.store, agent).configure(changes);
    await configure(memorySettings);
    return {
      service,
      operator,
      relay,
      agent,
      configure,
      settings: { endpoint: relay.url, agent, key },
      client: clientOf(service.url, key),
      lessons: async () => (await operator.get(`/v1/agents/${agent}/lessons`)).items,
      /** Releases every proposed lesson. */
      approve: async () => operator.approve(await operator.propose(agent, { lessons: { add: "proposed" } })),
    };
  };
}

/** Loads the plugin as OpenClaw does, and lets a test play the host's part. */
export function loadMemory(settings: object, { host = {}, grants = {}, plugin = memory } = {}) {
  const [hooks, factories, lines] = [new Map(), new Map(), [] as string[]];
  plugin.register({
    config: {
      plugins: { entries: { "spanwheel-memory": { hooks: { allowConversationAccess: true, ...grants } } } },
      ...host,
    },
    pluginConfig: { deadlineMs: 14_000, ...settings },
    logger: { warn: (line) => lines.push(line) },
    on: (hook, handler) => hooks.set(hook, handler),
    registerTool: (factory, { name }) => factories.set(name, factory),
  });
  onTestFinished(() => {
    const shared = globalThis[Symbol.for("spanwheel.memory.v1")];
    shared.turns.clear();
    shared.warnedAt.clear();
  });
  return {
    hooks,
    factories,
    reasons: () => lines.map((line) => /\[(\w+)\]$/.exec(line)?.[1]),
    /** Starts a turn, and gives what was put before the prompt and the tools that the model has. */
    async turn(prompt: string, from = {}, messages: object[] = []) {
      const context = { ...USER_TURN, runId: randomUUID(), ...from };
      const { agentId, sessionKey, channel: messageChannel, senderId: requesterSenderId } = context;
      const toolOf = (name: string) => factories.get(name)({ agentId, sessionKey, messageChannel, requesterSenderId });
      const changes = await hooks.get("before_prompt_build")({ prompt, messages }, context);
      return {
        runId: context.runId,
        block: changes?.prependContext ?? "",
        tools: [...factories.keys()].filter(toolOf),
        async call(name: string, parameters = {}) {
          const { content, details } = await toolOf(name).execute("call-1", parameters);
          return { status: details.status, text: content[0].text };
        },
      };
    },
  };
}
