import { join } from "node:path";
import { asArray, asText, type JsonObject } from "../../lib/json.ts";
import { type Declined, declined, NOT_CONFIGURED } from "../../model/declined.ts";
import { httpUrl, keysByOrigin } from "../../model/endpoints.ts";
import { PLUGIN_IDS } from "../../model/plugin-ids.ts";

export const ID = PLUGIN_IDS.rollout;

export interface Settings {
  /** The service's address, without a slash at its end. */
  url: string;
  key?: string;
  agent: string;
  concurrency: number;
  modelOrigins: string[];
  /** By origin. */
  modelKeys: Record<string, string>;
  outboxFolder: string;
}

/** Says why no task may run beside the plugins that are on. */
export function unfitCompany(isOn: (id: string) => boolean): Declined | undefined {
  const { apply, recorder } = PLUGIN_IDS;
  if (isOn(apply)) return declined("beside_apply", `${apply} is on, so this install counts as production`);
  if (!isOn(recorder)) return declined("recorder_missing", `${recorder} is off, and runs are judged by its record`);
  return undefined;
}

export function readSettings(config: JsonObject, stateDir: string): Settings | Declined {
  if (config.training !== true)
    return declined("not_training", "tasks run real tools; on a training install, set this plugin's training to true");
  const [endpoint, agent] = [httpUrl(String(config.endpoint)), asText(config.agent)];
  if (!endpoint || !agent) return NOT_CONFIGURED;
  const modelOrigins = asArray(config.modelOrigins).map((address) => httpUrl(String(address))?.origin ?? "");
  const modelKeys = keysByOrigin(config.modelKeys);
  if (!modelKeys || modelOrigins.includes(""))
    return declined("not_configured", "modelOrigins and the names in modelKeys must be http or https origins");
  const concurrency = Number(config.concurrency ?? 2);
  if (!(Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= 16))
    return declined("not_configured", "concurrency must be a whole number from 1 to 16");
  return {
    url: endpoint.origin + endpoint.pathname.replace(/(\/v1\/traces)?\/?$/, ""),
    key: asText(config.key),
    agent,
    concurrency,
    modelOrigins,
    modelKeys,
    outboxFolder: join(stateDir, "spanwheel", "rollouts"),
  };
}
