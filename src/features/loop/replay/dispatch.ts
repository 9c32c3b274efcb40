import type { Arm } from "../../../api/campaigns.ts";
import type { LoopSettings } from "../../../api/loop-settings.ts";
import { messageOf, truncate } from "../../../lib/text.ts";
import type { Masker } from "../../../model/masks.ts";
import { releaseBlock, releaseDigest } from "../../../model/release.ts";
import type { Meter } from "../../../model/usage.ts";
import { otherWeights } from "../../../model/weights.ts";
import type { Recordings } from "../../tasks/index.ts";
import type { Dispatch } from "../campaigns/bench.ts";
import { isOutOfMeans } from "../campaigns/budget.ts";
import { type ChatEndpoint, complete, fetchWithKey } from "../chat-client.ts";
import { type AgentModel, agentKey } from "../settings.ts";
import { play } from "./play.ts";
import { stager } from "./stage.ts";

export interface ReplayOptions extends Pick<LoopSettings, "model_origins" | "timeout_seconds"> {
  agent_model: AgentModel;
  /** For a model that its trainer serves. */
  relayOf?(model: Arm["model"]): typeof fetch | undefined;
  stageOf?: ReturnType<typeof stager>;
}

/** The trainer times its own model, and may be away for as long as it likes. This is the longest that a timer takes. */
const RELAY_TIMEOUT_MS = 2 ** 31 - 1;

const originOf = (url: string): string => new URL(url).origin;

/** Any key with `manage` can propose a model's address, so conversations go only where an operator has said. */
export function endpointFor(options: ReplayOptions, model: Arm["model"], project: string): ChatEndpoint | string {
  const { agent_model, model_origins } = options;
  const baseUrl = model && "base_url" in model ? model.base_url : agent_model.base_url;
  const relay = options.relayOf?.(model);
  if (relay) return { baseUrl, model: model?.name ?? agent_model.name, relay, timeoutMs: RELAY_TIMEOUT_MS };
  const isOwn = originOf(baseUrl) === originOf(agent_model.base_url);
  if (!isOwn && !model_origins.map(originOf).includes(originOf(baseUrl)))
    return `replay may not call ${baseUrl}; an operator can add it to the setting model_origins`;
  if (model && "api" in model && model.api !== "openai-completions")
    return `replay speaks only openai-completions, and ${model.name} needs ${model.api}`;
  return { baseUrl, model: model?.name ?? agent_model.name, apiKey: isOwn ? agentKey(project) : undefined };
}

/** As the plugins and SDKs would send it. */
export function systemPromptOf(agent: string, own: string | null, { prompt, model }: Arm): string {
  const block = prompt && releaseBlock(releaseDigest({ agent, prompt, model, lessons_digest: null }), prompt.text);
  return [prompt?.mode !== "replace" && own, block].filter(Boolean).join("\n\n");
}

/** Asked before each run, since a server can be restarted on other weights at any time. A trainer checks its own. */
async function requireWeights(
  { baseUrl, apiKey, relay }: ChatEndpoint,
  model: Arm["model"],
  signal: AbortSignal,
): Promise<void> {
  if (relay || !model || !("weights_digest" in model)) return;
  const fault = await otherWeights(model, await fetchWithKey(apiKey || "none")(`${baseUrl}/models`, { signal }));
  if (fault) throw new Error(fault.message);
}

/** Runs each cell in this process. Nothing is called but the model. */
export function replayDispatch(recordings: Recordings, options: ReplayOptions, masked: Masker, meter: Meter): Dispatch {
  const { stageOf = stager(recordings) } = options;
  const { temperature } = options.agent_model;
  const timeoutMs = options.timeout_seconds * 1000;
  return async ({ task, arm, seed, signal, metered }) => {
    const endpoint = endpointFor(options, arm.model, meter.project);
    if (typeof endpoint === "string") return { excluded: endpoint };
    const own = arm.model && "weights_digest" in arm.model ? arm.model : undefined;
    const { max_tokens } = own ?? options.agent_model;
    try {
      await requireWeights(endpoint, arm.model, AbortSignal.timeout(timeoutMs));
      const stage = await stageOf(task);
      const startedAt = performance.now();
      const run = await play(task, stage, systemPromptOf(recordings.agent, stage.systemPrompt, arm), (request) => {
        const call = () =>
          complete({ timeoutMs, ...endpoint, meter }, { ...request, seed, temperature, max_tokens }, signal);
        return metered ? metered(endpoint.model, call) : call();
      });
      return masked({ ...run, model: endpoint.model, duration_ms: performance.now() - startedAt });
    } catch (error) {
      if (isOutOfMeans(error)) throw error;
      return masked({ excluded: `replay on ${endpoint.model} failed: ${truncate(messageOf(error), 500)}` });
    }
  };
}
