import { asText, type JsonObject } from "../../../lib/json.ts";
import { type Declined, declined } from "../../../model/declined.ts";
import type { HostConfig } from "../../../model/openclaw/host.ts";
import { targetAgent } from "../../../model/openclaw/target-agent.ts";
import { PLUGIN_IDS } from "../../../model/plugin-ids.ts";
import { ID, readSettings, type Settings, unfitCompany } from "../../rollouts/settings.ts";

export interface HostSettings extends Settings {
  hostAgent: string;
}

/** Says why no task may run on this host. */
export function unfitHost({ plugins }: HostConfig): Declined | undefined {
  const entries = plugins?.entries ?? {};
  const unfit = unfitCompany((id) => entries[id] !== undefined && entries[id].enabled !== false);
  const ungranted = [ID, PLUGIN_IDS.recorder].find((id) => entries[id]?.hooks?.allowConversationAccess !== true);
  const grant = `plugins.entries.${ungranted}.hooks.allowConversationAccess`;
  return unfit ?? (ungranted && declined("conversation_access_missing", `${grant} is not true`));
}

export function readHostSettings(config: JsonObject, host: HostConfig, stateDir: string): HostSettings | Declined {
  const settings = readSettings(config, stateDir);
  if ("reason" in settings) return settings;
  const hostAgent = targetAgent(host, { agent: settings.agent, hostAgent: asText(config.hostAgent) });
  if (typeof hostAgent !== "string") return hostAgent;
  return unfitHost(host) ?? { ...settings, hostAgent };
}
