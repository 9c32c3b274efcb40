import type { JsonObject } from "../../lib/json.ts";
import type { Logger } from "../declined.ts";

export interface HookEvent {
  prompt?: string;
}

export interface HookContext {
  runId?: string;
  agentId?: string;
  sessionKey?: string;
  trigger?: string;
  modelProviderId?: string;
  modelId?: string;
  inputProvenance?: { kind?: string };
}

interface AgentConfig {
  models?: JsonObject;
  subagents?: { model?: unknown };
}

export interface HostConfig {
  agents?: { entries?: Record<string, AgentConfig>; list?: (AgentConfig & { id: string })[]; defaults?: AgentConfig };
  models?: { providers?: JsonObject };
  plugins?: {
    entries?: Record<
      string,
      { enabled?: boolean; hooks?: { allowConversationAccess?: boolean; allowPromptInjection?: boolean } }
    >;
  };
}

/** The part of OpenClaw's plugin API that the plugins which change a turn use. */
export interface PluginApi {
  registrationMode?: string;
  pluginConfig?: JsonObject;
  config: HostConfig;
  logger: Logger;
  runtime: {
    config: { current(): HostConfig };
    state: { resolveStateDir(): string };
    modelConfig: {
      resolveDefaultModelForAgent(of: { cfg: HostConfig; agentId?: string }): { provider: string; model: string };
    };
  };
  on(hook: string, handler: (event: HookEvent, context: HookContext) => Promise<object | undefined>): void;
  registerService(service: { id: string; start(): void; stop(): void | Promise<void> }): void;
  registerProvider(provider: object): void;
}

/** The host evaluates a plugin several times, and its hooks, tools and service reach different copies. */
export function acrossCopies<State>(plugin: string, first: State): State {
  const [slots, slot] = [globalThis as Record<symbol, State>, Symbol.for(`spanwheel.${plugin}.v1`)];
  slots[slot] ??= first;
  return slots[slot];
}

/** In these modes the host only reads a plugin's description. */
export const onlyDescribes = ({ registrationMode }: Pick<PluginApi, "registrationMode">): boolean =>
  registrationMode === "cli-metadata" || registrationMode === "setup-only";
