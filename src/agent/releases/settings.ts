import { join } from "node:path";
import { asText, type JsonObject } from "../../lib/json.ts";
import { type Declined, declined, NOT_CONFIGURED } from "../../model/declined.ts";
import { httpUrl, keysByOrigin } from "../../model/endpoints.ts";
import { PLUGIN_IDS } from "../../model/plugin-ids.ts";

export const ID = PLUGIN_IDS.apply;

export interface Settings {
  url: string;
  key?: string;
  agent: string;
  /** Which of the host's agents is meant, where it has several. */
  hostAgent?: string;
  applyPrompt: boolean;
  applyModel: boolean;
  /** Zero asks only once. */
  pollMs: number;
  /** By origin. */
  modelKeys: Record<string, string>;
  cacheFile: string;
}

/** The environment plays no part: an agent's shell can read it. */
export function readSettings(config: JsonObject, stateDir: string): Settings | Declined {
  const [endpoint, agent] = [httpUrl(String(config.endpoint)), asText(config.agent)];
  if (!endpoint || !agent) return NOT_CONFIGURED;
  const modelKeys = keysByOrigin(config.modelKeys);
  if (!modelKeys) return declined("not_configured", "each name in modelKeys must be an http or https origin");
  const { applyPrompt = true, applyModel = true, pollSeconds = 15 } = config;
  if (typeof applyPrompt !== "boolean" || typeof applyModel !== "boolean")
    return declined("not_configured", "applyPrompt and applyModel must be true or false");
  if (typeof pollSeconds !== "number" || !(pollSeconds >= 0 && pollSeconds <= 86_400))
    return declined("not_configured", "pollSeconds must be a number from 0 to 86400");
  return {
    url: endpoint.href,
    key: asText(config.key),
    agent,
    hostAgent: asText(config.hostAgent),
    applyPrompt,
    applyModel,
    pollMs: pollSeconds * 1000,
    modelKeys,
    cacheFile: join(stateDir, "spanwheel", "release.json"),
  };
}

export function halvesLeftOut({ applyPrompt, applyModel }: Settings): Declined[] {
  const notThePair = "is false, so the agent may not run the pair that was evaluated";
  return [
    !applyPrompt && declined("prompt_off", `applyPrompt ${notThePair}`),
    !applyModel && declined("model_off", `applyModel ${notThePair}`),
  ].filter((warning) => warning !== false);
}
