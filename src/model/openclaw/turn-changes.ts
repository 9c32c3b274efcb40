// How a prompt and a model reach an OpenClaw turn. Rollouts measure what apply ships only while both go through here.

import { type Declined, declined } from "../declined.ts";
import { ENDPOINT_PROVIDER, type ReleaseContent, type ReleasePrompt, releaseBlock } from "../release.ts";
import type { HookContext, HostConfig } from "./host.ts";

export const runsOn = ({ modelProviderId, modelId }: HookContext, provider: string, name: string): boolean =>
  modelProviderId?.toLowerCase() === provider.toLowerCase() && modelId?.toLowerCase() === name.toLowerCase();

/** The answer to `before_prompt_build`. */
export const promptChange = (digest: string, { mode, text }: ReleasePrompt): object => ({
  [mode === "replace" ? "systemPrompt" : "appendSystemContext"]: releaseBlock(digest, text),
});

export function hasSubagentModel({ agents }: HostConfig, agentId = ""): boolean {
  const own = agents?.entries?.[agentId] ?? agents?.list?.find(({ id }) => id === agentId);
  return Boolean(own?.subagents?.model ?? agents?.defaults?.subagents?.model);
}

export const injectionObstacle = (config: HostConfig, id: string): Declined | undefined =>
  config.plugins?.entries?.[id]?.hooks?.allowPromptInjection === false
    ? declined("prompt_injection_denied", `plugins.entries.${id}.hooks.allowPromptInjection is false`)
    : undefined;

/** Says why this host would not let the plugin `id` give a turn this prompt or model. */
export function hostObstacle(
  config: HostConfig,
  id: string,
  { prompt, model }: Pick<ReleaseContent, "prompt" | "model">,
): Declined | undefined {
  const denied = prompt && injectionObstacle(config, id);
  if (denied) return denied;
  const configured = Object.keys(config.models?.providers ?? {}).map((provider) => provider.toLowerCase());
  if (model && "base_url" in model && configured.includes(ENDPOINT_PROVIDER))
    return declined("provider_shadowed", `models.providers.${ENDPOINT_PROVIDER} would replace the approved address`);
  if (!model || "base_url" in model || configured.includes(model.provider.toLowerCase())) return undefined;
  const name = `${model.provider}/${model.name}`;
  if (Object.hasOwn(config.agents?.defaults?.models ?? {}, name)) return undefined;
  return declined("provider_unknown", `OpenClaw's config lacks ${name}; add it to agents.defaults.models`);
}
