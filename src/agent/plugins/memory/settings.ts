import { asText, type JsonObject } from "../../../lib/json.ts";
import { type Declined, declined, NOT_CONFIGURED } from "../../../model/declined.ts";
import { httpUrl } from "../../../model/endpoints.ts";
import type { HostConfig } from "../../../model/openclaw/host.ts";
import { targetAgent } from "../../../model/openclaw/target-agent.ts";
import { DEFAULT_DEADLINE_MS } from "../../memory-client.ts";

export const ID = "spanwheel-memory";

export interface Settings {
  endpoint: string;
  key?: string;
  agent: string;
  hostAgent: string;
  singleUser: boolean;
  deadlineMs: number;
}

/** The host has checked the types against the manifest. The environment plays no part: an agent's shell can read it. */
export function readSettings(config: JsonObject, host: HostConfig): Settings | Declined {
  const [endpoint, agent] = [httpUrl(String(config.endpoint)), asText(config.agent)];
  if (!endpoint || !agent) return NOT_CONFIGURED;
  const [hooks, path] = [host.plugins?.entries?.[ID]?.hooks, `plugins.entries.${ID}.hooks`];
  if (hooks?.allowConversationAccess !== true)
    return declined("conversation_access_missing", `${path}.allowConversationAccess is not true`);
  if (hooks.allowPromptInjection === false)
    return declined("prompt_injection_denied", `${path}.allowPromptInjection is false`);
  const hostAgent = targetAgent(host, { agent, hostAgent: asText(config.hostAgent) });
  if (typeof hostAgent !== "string") return hostAgent;
  return {
    endpoint: endpoint.href,
    key: asText(config.key),
    agent,
    hostAgent,
    singleUser: config.singleUser === true,
    deadlineMs: Number(config.deadlineMs ?? DEFAULT_DEADLINE_MS),
  };
}
