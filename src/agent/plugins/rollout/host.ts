import type { JsonObject } from "../../../lib/json.ts";
import type { HookContext, PluginApi } from "../../../model/openclaw/host.ts";

export interface RunEnd {
  /** `timeout` without `endedAt` only means that the wait is over. */
  status: "ok" | "error" | "timeout" | "pending";
  error?: string;
  retryableTransportError?: boolean;
  endedAt?: number;
  yielded?: boolean;
  terminalReply?: { text?: string };
}

export type Hook = (event: JsonObject, context: HookContext & { requesterSessionKey?: string }) => object | undefined;

export interface RolloutApi extends Omit<PluginApi, "on"> {
  runtime: PluginApi["runtime"] & {
    subagent: {
      run(turn: { sessionKey: string; message: string; deliver: false; idempotencyKey: string }): Promise<unknown>;
      waitForRun(wait: { runId: string; timeoutMs: number }): Promise<RunEnd>;
      deleteSession(session: { sessionKey: string }): Promise<void>;
    };
  };
  on(hook: string, handler: Hook): void;
}
