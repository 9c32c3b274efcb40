import { Refusal } from "../../../lib/errors.ts";
import type { HostConfig } from "./config.ts";
import type { Connection } from "./connection.ts";
import { APPLY, type Plugin, ROLLOUT } from "./plugins.ts";

/** An install either takes releases or runs tasks. */
export function refuseMixedInstall(config: HostConfig, asked: Plugin[]): void {
  const pair = [APPLY, ROLLOUT];
  if (!pair.some((one) => asked.includes(one)) || !pair.every((one) => asked.includes(one) || config.isOn(one.id)))
    return;
  throw new Refusal(
    "conflict",
    `${APPLY.id} is for production and ${ROLLOUT.id} for training, so ${config.path} cannot have both. ` +
      "Give each an OpenClaw home of its own, with --home.",
  );
}

export function rolloutNotes({ config, choices, url }: Connection): string[] {
  if (!config.isOn(ROLLOUT.id)) return [];
  if (url === undefined) return [`${ROLLOUT.id} runs nothing until you give it a service with --url.`];
  const target = config.targetOf(ROLLOUT.id, choices.agent);
  return [
    "Rollouts run this install's real tools, unattended. Give it no account, file or channel that matters.",
    !choices.content &&
      "Without --content, judges and the reflecting model see which tool calls failed, but not their arguments or results.",
    choices.environment === "production" &&
      "This install is recorded as production. If it serves users, disconnect it; if not, pass --environment training.",
    typeof target === "string"
      ? `OpenClaw's agent ${target} runs the tasks of ${choices.agent}, which must be the production agent's name (--agent).`
      : `${target.message}. Nothing runs until plugins.entries.${ROLLOUT.id}.config.hostAgent names one.`,
  ].filter((note) => note !== false);
}
