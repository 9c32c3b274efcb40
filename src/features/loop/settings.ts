import { type Endpoint, LoopSettings, MODEL_KEY_VARIABLE } from "../../api/loop-settings.ts";
import { invalidField } from "../../lib/errors.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { Judge } from "./judges/judge.ts";
import { modelJudge } from "./judges/model.ts";
import { type ChatModel, openAiModel } from "./models.ts";

export const HOW_TO_SET_MODEL = "set one with: spanwheel improve-settings AGENT --model NAME --model-url URL";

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
  if (wanted.interval_minutes !== null && !wanted.model)
    throw invalidField("interval_minutes", "cycles on an interval need a reflecting model");
  await settings.set(loopSettingName(agent), wanted, { actor, action: "loop.settings", agent, details: wanted });
  return wanted;
}

export const modelAt = ({ base_url, name }: Endpoint): ChatModel =>
  openAiModel({ baseUrl: base_url, model: name, apiKey: process.env[MODEL_KEY_VARIABLE] });

export const judgeOf = ({ judge, judge_dimensions }: LoopSettings): Judge | null =>
  judge && modelJudge({ model: modelAt(judge), dimensions: judge_dimensions ?? undefined });
