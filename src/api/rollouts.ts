// The protocol by which workers take an agent's rollouts and report on them.
import { z } from "zod";
import { Label } from "../model/fields.ts";
import { OUTCOMES } from "../model/outcome.ts";
import { ReleaseModel, ReleasePrompt } from "../model/release-content.ts";
import { contract, type RoutesOf } from "./contract.ts";
import { HistoryMessage } from "./messages.ts";
import { AgentParams, IdParams } from "./parameters.ts";

const Name = Label.min(1);
const Tokens = z.int().min(0).nullable();
const Usage = z.strictObject({ input_tokens: Tokens, output_tokens: Tokens });

const RunToolCall = z.strictObject({
  name: Name,
  outcome: z.enum(OUTCOMES),
  arguments: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.string().nullish(),
});

/** What is null or left out was not observed. */
const observed = {
  output: z.string().nullable(),
  error: z.string().nullish(),
  tool_calls: z.array(RunToolCall).max(10_000).nullish(),
  usage: Usage.nullish(),
  model: Name.nullish().describe("The model that ran, which prices the usage"),
  duration_ms: z.number().min(0).nullish(),
  verified: z.number().min(0).max(1).nullish().describe("The worker's own check of the result"),
};
const FAILED = "failed is the agent's own fault, and scores 0";

const Report = z.strictObject({
  ...observed,
  outcome: z.enum(["ok", "failed"]).default("ok").describe(FAILED),
  tools: z.array(Name).max(10_000).nullish().describe("The names of the tools that the agent had"),
  run_id: Name.nullish().describe("The run id of the recorded turn, which then supplies all but the answer and checks"),
});
export type Report = z.infer<typeof Report>;

const Part = Tokens.optional();
export const Run = z
  .object({
    ...observed,
    outcome: z.enum(OUTCOMES).optional().describe(FAILED),
    usage: Usage.extend({ cache_read_tokens: Part, cache_write_tokens: Part, reasoning_tokens: Part }).nullish(),
    tool_calls: z
      .array(
        RunToolCall.extend({
          unrecorded: z.boolean().optional().describe("Replay had no recording to answer it"),
          unknown_arguments: z
            .array(z.string())
            .optional()
            .describe("Of such a call, those that no recorded call or error names"),
          trajectory_id: z.string().optional().describe("The turn whose recording answered it"),
        }),
      )
      .nullish(),
    trajectory_id: z.string().nullish(),
    provider: z.string().nullish().describe("Of the model, where its price depends on that"),
    cost_usd: z.number().nullish().describe("The sum over its model calls, where each was priced apart"),
  })
  .meta({ id: "Run", description: "What the agent did with a task. What is null or left out was not observed" });
export type Run = z.infer<typeof Run>;
export type RunToolCall = NonNullable<Run["tool_calls"]>[number];

export const Exclusion = z
  .object({ excluded: z.string() })
  .describe("An infrastructure fault. It says nothing about the agent, so it is left out instead of scoring 0");
export type Exclusion = z.infer<typeof Exclusion>;

const RolloutOrder = z.object({
  task: z
    .object({ id: z.string(), input: z.string(), history: z.array(HistoryMessage).describe("What was said before") })
    .describe("Never its checks or its reference answer"),
  prompt: ReleasePrompt.nullable(),
  model: ReleaseModel.nullable(),
  digest: z.string().describe("What a release of this prompt and model would have"),
  seed: z.int(),
  timeout_ms: z.int(),
});
export type RolloutOrder = z.infer<typeof RolloutOrder>;

const ClaimedRollout = RolloutOrder.extend({
  id: z.string(),
  prompt_block: z.string().nullable().describe("The prompt between the markers by which a recorder knows it"),
  attempt: z.int(),
  lease: z.string(),
  lease_ms: z.int(),
}).meta({ id: "ClaimedRollout" });
export type ClaimedRollout = z.infer<typeof ClaimedRollout>;

export const Claim = z.strictObject({
  wait_ms: z.int().min(0).max(30_000).default(0).describe("How long to wait when nothing is queued"),
  lease_ms: z.int().min(100).max(90_000).default(60_000).describe("How long the lease lasts without a heartbeat"),
});

const Held = z.strictObject({ lease: Label });
const underLease = {
  access: "worker",
  description: "409 or 404 means that the lease is lost: stop the run.",
  params: IdParams,
  response: z.object({ id: z.string() }),
} as const;

export const rolloutApi = contract("rollouts", {
  "POST /v1/agents/:agent/rollouts/claim": {
    access: "worker",
    summary: "Lease the next rollout, if there is one",
    params: AgentParams,
    body: Claim.nullish(),
    response: z.object({ rollout: ClaimedRollout.nullable() }),
  },
  "POST /v1/rollouts/:id/heartbeat": { ...underLease, summary: "Renew a lease", body: Held },
  "POST /v1/rollouts/:id/report": {
    ...underLease,
    summary: "Report what the agent did; a repeat counts once",
    body: Report.extend(Held.shape),
  },
  "POST /v1/rollouts/:id/abandon": {
    ...underLease,
    summary: "Give a rollout back after a fault that is not the agent's",
    body: Held.extend({
      reason: z.string().trim().min(1).max(2000),
      retry: z.boolean().default(true).describe("False when another attempt would fail in the same way"),
    }),
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof rolloutApi> {}
}
