import { AGENT_KEY_VARIABLE, type Endpoint, LoopSettings, MODEL_KEY_VARIABLE } from "../../api/loop-settings.ts";
import { invalidField } from "../../lib/errors.ts";
import { projectVariable } from "../../model/projects.ts";
import type { Meter } from "../../model/usage.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { RuleStore } from "../../storage/span-store.ts";
import type { Ceiling } from "./campaigns/budget.ts";
import { checksJudge } from "./judges/checks.ts";
import type { Judge } from "./judges/judge.ts";
import { modelJudge } from "./judges/model.ts";
import { type ChatModel, openAiModel } from "./models.ts";

export const HOW_TO_SET_MODEL = "set one with: spanwheel improve-settings AGENT --model NAME --model-url URL";
export const HOW_TO_SET_JUDGE =
  "name one in the loop's settings, or with: spanwheel improve-settings AGENT --judge NAME --judge-url URL";
export const HOW_TO_SET_AGENT_MODEL =
  "name it with: spanwheel improve-settings AGENT --agent-model NAME --agent-model-url URL";

export type AgentModel = NonNullable<LoopSettings["agent_model"]>;

const loopSettingName = (agent: string): string => `loop:${agent}`;

export async function readLoopSettings(settings: SettingsStore, agent: string): Promise<LoopSettings> {
  return LoopSettings.parse((await settings.get(loopSettingName(agent))) ?? {});
}

export async function saveLoopSettings(
  settings: SettingsStore,
  agent: string,
  wanted: LoopSettings,
  actor: string,
): Promise<LoopSettings> {
  if (wanted.interval_minutes !== null && !wanted.model && !wanted.agent_model)
    throw invalidField("interval_minutes", "cycles on an interval need a reflecting model");
  await settings.set(loopSettingName(agent), wanted, { actor, action: "loop.settings", agent, details: wanted });
  return wanted;
}

/** An admin chooses where a key is sent, so a project never falls back on those of `default`. */
const keyIn = (variable: string, project: string): string | undefined =>
  process.env[projectVariable(variable, project)];

export const modelAt = ({ base_url, name }: Endpoint, meter: Meter, { once = false } = {}): ChatModel =>
  openAiModel({ baseUrl: base_url, model: name, apiKey: keyIn(MODEL_KEY_VARIABLE, meter.project), once, meter });

export const agentKey = (project: string): string | undefined =>
  keyIn(AGENT_KEY_VARIABLE, project) ?? keyIn(MODEL_KEY_VARIABLE, project);

/** Null when workers run the rollouts. */
export const replayModelOf = ({ agent_model, use_workers }: LoopSettings): AgentModel | null =>
  use_workers ? null : agent_model;

/** The model that searches and drafts. */
export function reflectorOf({ model, agent_model: own }: LoopSettings, meter: Meter): ChatModel | null {
  if (model) return modelAt(model, meter);
  return own && openAiModel({ baseUrl: own.base_url, model: own.name, apiKey: agentKey(meter.project), meter });
}

export const ceilingOf = async (rules: RuleStore, { max_calls, max_cost, prices }: LoopSettings): Promise<Ceiling> => ({
  maxCalls: max_calls,
  maxCost: max_cost,
  prices,
  operatorPrices: (await rules.current()).prices,
});

export const judgesOf = (settings: LoopSettings, meter: Meter): Judge[] =>
  [checksJudge(), judgeOf(settings, meter) ?? []].flat();

export const judgeOf = ({ judge, judge_dimensions }: LoopSettings, meter: Meter): Judge | null =>
  judge && modelJudge({ model: modelAt(judge, meter), dimensions: judge_dimensions ?? undefined });
