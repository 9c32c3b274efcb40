import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import recorder from "../../../../../src/agent/plugins/recorder/index.ts";
import { Spool } from "../../../../../src/model/spool/spool.ts";
import { removeFolder, temporaryFolder } from "../../../../support/service.ts";

type PluginApi = Parameters<typeof recorder.register>[0];

const FIXTURES = join(import.meta.dirname, "../../../../fixtures/openclaw-hooks");

export const expected = JSON.parse(readFileSync(join(FIXTURES, "expected.json"), "utf8")).scenarios;

/** The hook calls that real OpenClaw made in one scenario. */
export const captured = (scenario: string) =>
  readFileSync(join(FIXTURES, `${scenario}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A folder that goes when the test ends. */
export function testFolder() {
  const folder = temporaryFolder();
  onTestFinished(() => removeFolder(folder));
  return folder;
}

/** Loads the plugin as OpenClaw does, and lets a test play the host's part. */
export function loadRecorder(config = {}, { stateDir = testFolder(), granted = true, plugin = recorder } = {}) {
  const hooks = new Map<string, Parameters<PluginApi["on"]>[1]>();
  const warnings: string[] = [];
  const registered = { services: [], subscriptions: [], disposers: [] };
  plugin.register({
    pluginConfig: config,
    config: { plugins: { entries: { "spanwheel-recorder": { hooks: { allowConversationAccess: granted } } } } },
    logger: { warn: (message) => warnings.push(message) },
    runtime: { state: { resolveStateDir: () => stateDir } },
    on: (hook, handler) => hooks.set(hook, handler),
    registerService: (service) => registered.services.push(service),
    lifecycle: { onDispose: (dispose) => registered.disposers.push(dispose) },
    agent: {
      events: { registerAgentEventSubscription: (subscription) => registered.subscriptions.push(subscription) },
    },
  });
  onTestFinished(() => recorder.register({ pluginConfig: { enabled: false } }));
  const spoolDir = join(stateDir, "spanwheel", "spool");
  const fire = (hook: string, event = {}, ctx = {}) => hooks.get(hook)?.(event, ctx);
  const stop = () => registered.services[0].stop();
  const spool = new Spool(spoolDir);
  const spooled = () => spool.segments().flatMap((segment) => spool.read(segment).spans ?? []);
  return {
    hooks,
    registered,
    warnings,
    stateDir,
    spoolDir,
    fire,
    stop,
    spooled,
    start: () => registered.services[0].start(),
    lifecycle: (runId: string, data: object) =>
      registered.subscriptions[0].handle({ runId, stream: "lifecycle", data }),
    replay(calls: string | ReturnType<typeof captured>) {
      for (const { hook, event, ctx } of typeof calls === "string" ? captured(calls) : calls) fire(hook, event, ctx);
    },
    /** Stops the host and returns what its spool then holds of one operation. */
    async spans(operation: "invoke_agent" | "chat" | "execute_tool") {
      await stop();
      return spooled().filter(({ attributes }) => attributes["gen_ai.operation.name"] === operation);
    },
  };
}

/** The hook calls of a turn that runs `calls` commands and then answers. */
export function turnOf(runId: string, calls: number, output = (_call: number) => "") {
  const ctx = { runId, agentId: "main", sessionKey: `agent:main:${runId}` };
  const result = (call: number) => ({ content: [{ type: "text", text: output(call) }], details: { exitCode: 0 } });
  const answer = { role: "assistant", content: [{ type: "text", text: "done" }], stopReason: "stop" };
  return [
    { hook: "llm_input", event: { provider: "mock", model: "base" }, ctx },
    ...Array.from({ length: calls }, (_, call) => ({
      hook: "after_tool_call",
      event: { toolName: "exec", toolCallId: `call-${call}`, params: {}, result: result(call) },
      ctx,
    })),
    { hook: "agent_end", event: { success: true, messages: [answer] }, ctx },
  ];
}
