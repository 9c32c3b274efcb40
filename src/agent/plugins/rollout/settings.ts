import { join } from "node:path";
import { asArray, asText, type JsonObject } from "../../../lib/json.ts";
import { type Declined, declined, NOT_CONFIGURED } from "../../../model/declined.ts";
import { httpUrl, keysByOrigin } from "../../../model/openclaw/endpoints.ts";
import type { HostConfig } from "../../../model/openclaw/host.ts";
import { targetAgent } from "../../../model/openclaw/target-agent.ts";

export const ID = "spanwheel-rollout";
const [APPLY, RECORDER] = ["spanwheel-apply", "spanwheel-recorder"];

export interface Settings {
  /** The service's address, without a slash at its end. */
  url: string;
  key?: string;
  agent: string;
  hostAgent: string;
  concurrency: number;
  modelOrigins: string[];
  /** By origin. */
  modelKeys: Record<string, string>;
  outboxFolder: string;
}

/** Says why no task may run on this host. Its config can change while it runs. */
export function unfitHost({ plugins }: HostConfig): Declined | undefined {
  const isOn = (id: string): boolean => plugins?.entries?.[id] !== undefined && plugins.entries[id].enabled !== false;
  if (isOn(APPLY)) return declined("beside_apply", `${APPLY} is on, so this install counts as production`);
  if (!isOn(RECORDER)) return declined("recorder_missing", `${RECORDER} is off, and runs are judged by its record`);
  const ungranted = [ID, RECORDER].find((id) => plugins?.entries?.[id]?.hooks?.allowConversationAccess !== true);
  const grant = `plugins.entries.${ungranted}.hooks.allowConversationAccess`;
  return ungranted ? declined("conversation_access_missing", `${grant} is not true`) : undefined;
}

/** The host has checked the types against the manifest. */
export function readSettings(config: JsonObject, host: HostConfig, stateDir: string): Settings | Declined {
  if (config.training !== true)
    return declined(
      "not_training",
      `tasks run real tools; on a training install, set plugins.entries.${ID}.config.training to true`,
    );
  const [endpoint, agent] = [httpUrl(String(config.endpoint)), asText(config.agent)];
  if (!endpoint || !agent) return NOT_CONFIGURED;
  const modelOrigins = asArray(config.modelOrigins).map((address) => httpUrl(String(address))?.origin ?? "");
  const modelKeys = keysByOrigin(config.modelKeys);
  if (!modelKeys || modelOrigins.includes(""))
    return declined("not_configured", "modelOrigins and the names in modelKeys must be http or https origins");
  const hostAgent = targetAgent(host, { agent, hostAgent: asText(config.hostAgent) });
  if (typeof hostAgent !== "string") return hostAgent;
  return (
    unfitHost(host) ?? {
      url: endpoint.origin + endpoint.pathname.replace(/(\/v1\/traces)?\/?$/, ""),
      key: asText(config.key),
      agent,
      hostAgent,
      concurrency: Number(config.concurrency ?? 2),
      modelOrigins,
      modelKeys,
      outboxFolder: join(stateDir, "spanwheel", "rollouts"),
    }
  );
}
