import type { JsonObject } from "../../../lib/json.ts";
import type { HookContext, HookEvent, PluginApi } from "../../../model/openclaw/host.ts";

export interface PromptEvent extends HookEvent {
  /** Some runners give the request apart from the history that they put into the prompt. */
  currentUserMessage?: string;
  messages?: unknown[];
}

export interface PromptContext extends HookContext {
  channel?: string;
  senderId?: string;
  trace?: { traceId?: string };
}

/** It comes from the host, never from the model, and names no run. */
export interface ToolContext {
  agentId?: string;
  sessionKey?: string;
  messageChannel?: string;
  requesterSenderId?: string;
}

export interface HostTool {
  name: string;
  label: string;
  description: string;
  parameters: JsonObject;
  catalogMode: "direct-only";
  execute(callId: string, parameters: unknown): Promise<{ content: object[]; details: JsonObject }>;
}

export interface MemoryApi extends Omit<PluginApi, "on"> {
  on(hook: string, handler: (event: PromptEvent, context: PromptContext) => Promise<object | undefined>): void;
  registerTool(create: (context: ToolContext) => HostTool | null, options: { name: string }): void;
}
