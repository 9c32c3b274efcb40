import { Refusal } from "../../domain/errors.ts";
import { asText } from "../../domain/json.ts";
import { targetAgent } from "../../domain/openclaw/target-agent.ts";
import type { HostConfig } from "./config.ts";
import type { Connection } from "./connection.ts";
import { APPLY, type Plugin, ROLLOUT } from "./plugins.ts";

const isOn = (config: HostConfig, { id }: Plugin): boolean =>
  config.entry(id) !== undefined && config.entry(id)?.enabled !== false;

/** An install either takes releases or runs tasks. */
export function refuseMixedInstall(config: HostConfig, asked: Plugin[]): void {
  const pair = [APPLY, ROLLOUT];
  if (!pair.some((one) => asked.includes(one)) || !pair.every((one) => asked.includes(one) || isOn(config, one)))
    return;
  throw new Refusal(
    "conflict",
    `${APPLY.id} is for production and ${ROLLOUT.id} for training, so ${config.path} cannot have both. ` +
      "Give each an OpenClaw home of its own, with --home.",
  );
}

export function rolloutNotes({ config, choices, url, key: givenKey }: Connection): string[] {
  if (!isOn(config, ROLLOUT)) return [];
  if (url === undefined) return [`${ROLLOUT.id} runs nothing until you give it a service with --url.`];
  const { key, hostAgent } = config.settings(ROLLOUT.id);
  const target = targetAgent({ agents: config.agents }, { agent: choices.agent, hostAgent: asText(hostAgent) });
  return [
    "Rollouts run this install's real tools, unattended. Give it no account, file or channel that matters.",
    !choices.content &&
      "Without --content, judges and the reflecting model see which tool calls failed, but not their arguments or results.",
    choices.environment === "production" &&
      "This install is recorded as production. If it serves users, disconnect it; if not, pass --environment training.",
    (key === undefined || givenKey !== undefined) &&
      "Both plugins get the same --key, so make it with: spanwheel key create --scope ingest,worker --agent NAME",
    typeof target === "string"
      ? `OpenClaw's agent ${target} runs the tasks of ${choices.agent}, which must be the production agent's name (--agent).`
      : `${target.message}. Nothing runs until plugins.entries.${ROLLOUT.id}.config.hostAgent names one.`,
  ].filter((note) => note !== false);
}
