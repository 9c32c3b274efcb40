import { join } from "node:path";
import { asText, type JsonObject } from "../../../lib/json.ts";
import { type Declined, declined, NOT_CONFIGURED } from "../../../model/declined.ts";
import { httpUrl, keysByOrigin } from "../../../model/openclaw/endpoints.ts";

export const ID = "spanwheel-apply";

export interface Settings {
  url: string;
  key?: string;
  agent: string;
  hostAgent?: string;
  applyPrompt: boolean;
  applyModel: boolean;
  /** Zero asks only once. */
  pollMs: number;
  /** By origin. */
  modelKeys: Record<string, string>;
  cacheFile: string;
}

/** The host has checked the types against the manifest. The environment plays no part: an agent's shell can read it. */
export function readSettings(config: JsonObject, stateDir: string): Settings | Declined {
  const [endpoint, agent] = [httpUrl(String(config.endpoint)), asText(config.agent)];
  if (!endpoint || !agent) return NOT_CONFIGURED;
  const modelKeys = keysByOrigin(config.modelKeys);
  if (!modelKeys) return declined("not_configured", "each name in modelKeys must be an http or https origin");
  return {
    url: endpoint.href,
    key: asText(config.key),
    agent,
    hostAgent: asText(config.hostAgent),
    applyPrompt: config.applyPrompt !== false,
    applyModel: config.applyModel !== false,
    pollMs: Number(config.pollSeconds ?? 15) * 1000,
    modelKeys,
    cacheFile: join(stateDir, "spanwheel", "release.json"),
  };
}
