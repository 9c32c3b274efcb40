import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHistogram } from "node:perf_hooks";
import type { PluginApi } from "../src/agent/plugins/recorder/host.ts";
import plugin from "../src/agent/plugins/recorder/index.ts";
import { shared } from "../src/agent/plugins/recorder/shared.ts";
import { seededRandom } from "../src/lib/random.ts";
import { readHealth } from "../src/model/spool/health.ts";
import { Prose } from "./prose.ts";

const CALLS_PER_TURN = 20;
const RESULT_CHARACTERS = 4000;
const NANOSECONDS_PER_MS = 1e6;

export interface RecorderCost {
  calls: number;
  /** What a tool call waits for: `before_tool_call` and `after_tool_call` together. */
  hookMs: { p50: number; p99: number };
  /** The mean for a call of what follows on the same thread, outside any hook: masking, packing and the spool. */
  backgroundMs: number;
}

/** Plays OpenClaw's part to the real plugin, with content on. There is no warm-up, since a gateway has none. */
export function measureRecorder(turns = 1000): RecorderCost {
  using stateDir = mkdtempDisposableSync(join(tmpdir(), "spanwheel-bench-"));
  const hooks = new Map<string, Parameters<PluginApi["on"]>[1]>();
  const register = (pluginConfig: PluginApi["pluginConfig"]): void =>
    plugin.register({ pluginConfig, logger: { warn() {} }, on: (hook, handler) => hooks.set(hook, handler) });
  register({ enabled: true, content: true, spoolDir: stateDir.path });
  const fire = (hook: string, event: object, context: object): unknown => hooks.get(hook)?.(event, context);
  const state = shared();
  if (!state) throw new Error("The recorder did not start.");
  // Otherwise the end of each turn starts a delivery.
  state.inGateway = true;

  const [prose, histogram, calls] = [new Prose(seededRandom(1)), createHistogram(), turns * CALLS_PER_TURN];
  let backgroundMs = 0;
  for (let turn = 0; turn < turns; turn++) {
    const context = { runId: `run-${turn}`, agentId: "main", sessionKey: `agent:main:${turn}` };
    fire("llm_input", { provider: "bench", model: "bench" }, context);
    for (let call = 0; call < CALLS_PER_TURN; call++) {
      const asked = { toolName: "exec", toolCallId: `call-${call}`, params: { command: prose.text(80) } };
      const text = prose.text(RESULT_CHARACTERS);
      const details = { status: "completed", exitCode: call % 10 === 0 ? 3 : 0, aggregated: text };
      const ended = { ...asked, result: { content: [{ type: "text", text }], details }, durationMs: 5 };
      const start = process.hrtime.bigint();
      fire("before_tool_call", asked, context);
      fire("after_tool_call", ended, context);
      histogram.record(process.hrtime.bigint() - start);
    }
    fire("agent_end", { success: true, messages: [] }, context);
    const start = performance.now();
    state.recorder.write();
    backgroundMs += performance.now() - start;
  }
  register({ enabled: false });

  const { spans } = readHealth(stateDir.path).spool;
  if (spans !== calls + turns) throw new Error(`The recorder kept ${spans} of ${calls + turns} spans.`);
  const hookAt = (percent: number): number => histogram.percentile(percent) / NANOSECONDS_PER_MS;
  return { calls, hookMs: { p50: hookAt(50), p99: hookAt(99) }, backgroundMs: backgroundMs / calls };
}

if (import.meta.main) console.log(measureRecorder());
