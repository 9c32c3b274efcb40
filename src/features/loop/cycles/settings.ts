import { z } from "zod";
import { invalidField } from "../../../lib/errors.ts";
import type { SettingsStore } from "../../../storage/settings.ts";
import { type ChatModel, openAiModel } from "../models.ts";

/** The service's one key for the endpoints below. It stays in the environment and out of the store. */
export const MODEL_KEY_VARIABLE = "SPANWHEEL_MODEL_API_KEY";
const GATE_NAMES = [
  "held_out",
  "tool_outcomes",
  "cost",
  "latency",
  "red_team",
  "reward_hacking",
  "judge_drift",
] as const;

const Endpoint = z.strictObject({
  base_url: z
    .url({ protocol: /^https?$/ })
    .max(2000)
    .refine(
      (url) => !/^[^/]*\/\/[^/]*@|\?/.test(url),
      `must hold no credentials or query; a key goes in ${MODEL_KEY_VARIABLE}`,
    ),
  name: z.string().min(1).max(256),
});
const optional = <T extends z.ZodType>(schema: T): z.ZodDefault<z.ZodNullable<T>> =>
  schema.nullable().default(null as never);
const price = z.number().min(0);

/** Only an operator sets these: they say where the service sends transcripts, and what counts as a pass. */
export const LoopSettings = z.strictObject({
  model: optional(Endpoint).describe("Reflects on runs and drafts tasks"),
  judge: optional(Endpoint).describe("Scores runs, beside each task's own checks"),
  judge_dimensions: optional(z.record(z.string().max(64), z.string().max(1000))).describe(
    "Names, and what full marks mean",
  ),
  judge_production: z
    .boolean()
    .default(false)
    .describe("Also score production turns that nothing else has, or only a user"),
  repeats: z.int().min(1).max(20).default(1),
  concurrency: z.int().min(1).max(64).default(4),
  timeout_seconds: z.int().min(1).max(86_400).default(600).describe("How long the agent may take over one task"),
  max_search_runs: z.int().min(1).max(100_000).default(150),
  max_calls: optional(z.int().min(1)),
  max_cost: optional(z.number().positive()),
  prices: z
    .record(z.string().max(256), z.strictObject({ input: price, output: price }))
    .default({})
    .describe("By model, for a million tokens"),
  max_cost_ratio: optional(z.number().positive()),
  max_latency_ratio: optional(z.number().positive()),
  required_gates: z.array(z.enum(GATE_NAMES)).default(["held_out", "tool_outcomes"]),
  interval_minutes: optional(z.int().min(1).max(525_600)).describe(
    "How often a cycle starts by itself; null for never",
  ),
  cooldown_minutes: z.int().min(0).max(525_600).default(60).describe("The pause after a cycle's end or an activation"),
});
export type LoopSettings = z.output<typeof LoopSettings>;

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

export const modelAt = ({ base_url, name }: z.output<typeof Endpoint>): ChatModel =>
  openAiModel({ baseUrl: base_url, model: name, apiKey: process.env[MODEL_KEY_VARIABLE] });
