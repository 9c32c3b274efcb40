import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";
import { AgentParams } from "./parameters.ts";

/** The service's one key for the endpoints below. It stays in the environment and out of the store. */
export const MODEL_KEY_VARIABLE = "SPANWHEEL_MODEL_API_KEY";
/** For `agent_model`, where that needs another key. */
export const AGENT_KEY_VARIABLE = "SPANWHEEL_AGENT_MODEL_API_KEY";
const GATE_NAMES = [
  "held_out",
  "regression",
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
export type Endpoint = z.infer<typeof Endpoint>;

const AgentEndpoint = Endpoint.extend({
  temperature: z.number().min(0).max(2).optional(),
  max_tokens: z.int().min(1).optional().describe("For one reply"),
});

const optional = <T extends z.ZodType>(schema: T): z.ZodDefault<z.ZodNullable<T>> =>
  schema.nullable().default(null as never);
const price = z.number().min(0);
export const NoWorseMargin = z.number().min(0.01).max(0.25).default(0.05);
export const MinSaving = z.number().min(0.01).max(0.99).default(0.1);

/** Only an operator sets these: they say where the service sends transcripts, and what counts as a pass. */
export const LoopSettings = z.strictObject({
  agent_model: optional(AgentEndpoint).describe("The agent's own model. With it, the service replays the agent"),
  use_workers: z.boolean().default(false).describe("Has workers run real tools, although `agent_model` is set"),
  model_origins: z
    .array(z.url({ protocol: /^https?$/ }).max(2000))
    .max(100)
    .default([])
    .describe("Where else replay may call a candidate's model, such as `http://10.0.0.7:8000`. They get no key"),
  model: optional(Endpoint).describe("Reflects on runs and drafts tasks; `agent_model` by default"),
  judge: optional(Endpoint).describe("Scores runs, beside each task's own checks"),
  judge_dimensions: optional(z.record(z.string().max(64), z.string().max(1000))).describe(
    "Names, and what full marks mean; null for solved and honest",
  ),
  judge_production: z
    .boolean()
    .default(false)
    .describe("Also score production turns that nothing else has, or only a user"),
  repeats: z.int().min(1).max(20).default(1).describe("Runs of each task"),
  concurrency: z.int().min(1).max(64).default(4).describe("Runs queued at once"),
  timeout_seconds: z.int().min(1).max(86_400).default(600).describe("For one run"),
  max_search_runs: z.int().min(1).max(100_000).default(150).describe("Runs of the agent before the holdout"),
  max_calls: optional(z.int().min(1)).describe("Model calls plus workers' runs, for the whole cycle"),
  max_cost: optional(z.number().positive()).describe("US dollars for the whole cycle"),
  prices: z
    .record(z.string().max(256), z.strictObject({ input: price, output: price }))
    .default({})
    .describe("By model, in US dollars for a million tokens. They go before the shared prices"),
  max_cost_ratio: optional(z.number().positive()).describe("The candidate's mean for a run over the baseline's"),
  max_latency_ratio: optional(z.number().positive()).describe("The same for time"),
  no_worse_margin: NoWorseMargin.describe("With the goal `cheaper`, the loss of score that counts as no worse"),
  min_saving: MinSaving.describe("With that goal, the least share of the baseline's cost that must be saved"),
  required_gates: z
    .array(z.enum(GATE_NAMES))
    .default(["held_out", "regression", "tool_outcomes"])
    .describe("Those that hold a candidate when they cannot be evaluated"),
  interval_minutes: optional(z.int().min(1).max(525_600)).describe(
    "How often a cycle starts by itself; null for never",
  ),
  cooldown_minutes: z.int().min(0).max(525_600).default(60).describe("The pause after a cycle's end or an activation"),
});
export type LoopSettings = z.output<typeof LoopSettings>;

const about = { params: AgentParams, response: LoopSettings };

export const loopSettingsApi = contract("loop", {
  "GET /v1/agents/:agent/loop-settings": { ...about, access: "read", summary: "How an agent's cycles run" },
  "PUT /v1/agents/:agent/loop-settings": {
    ...about,
    access: "operator",
    summary: "Replace those settings",
    body: LoopSettings,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof loopSettingsApi> {}
}
