// A campaign runs one arm on some tasks and scores each run.
import { z } from "zod";
import { ReleaseModel, ReleasePrompt } from "../model/release-content.ts";
import { Run } from "./rollouts.ts";
import { Task } from "./tasks.ts";

export const Arm = z
  .object({
    prompt: ReleasePrompt.nullable(),
    model: ReleaseModel.nullable(),
    lessons_digest: z.string().nullish().describe("A release's lessons, in the service's own cycles"),
  })
  .meta({ id: "Arm", description: "One side of a comparison. Null leaves the agent's own prompt or model" });
export type Arm = z.infer<typeof Arm>;

export const Spending = z.object({
  calls: z.int(),
  known_cost: z.number().describe("US dollars, of the calls that could be priced"),
  unpriced_calls: z.int(),
});
export type Spending = z.infer<typeof Spending>;

const Judgement = z.object({
  dimensions: z.record(z.string(), z.number()).describe("Each from 0 to 1"),
  feedback: z.string().describe("What went wrong. Optimisers learn from this far more than from the scores"),
});
export type Judgement = z.infer<typeof Judgement>;

const CellResult = z.object({
  task_id: z.string(),
  repeat: z.int(),
  status: z.enum(["scored", "excluded", "skipped"]).describe("Skipped cells lay past the ceiling"),
  reason: z.string().nullable(),
  run: Run.nullable(),
  judgements: z.array(Judgement.extend({ judge: z.string(), kind: z.enum(["deterministic", "model"]) })),
  score: z.number().nullable().describe("The mean of the judges"),
  verified: z.number().nullable().describe("That of the deterministic judges"),
  judged: z.number().nullable().describe("That of the model judges"),
  cost: z.number().nullable(),
});
export type CellResult = z.infer<typeof CellResult>;

export const Estimate = z
  .object({ mean: z.number(), low: z.number(), high: z.number(), n: z.int() })
  .nullable()
  .describe("With a 95% interval, over independent units whose repeats are averaged. Null when nothing was scored");

export const Campaign = z
  .object({
    arm: Arm,
    tasks: z.array(Task),
    cells: z.array(CellResult).describe("By task, then by repeat"),
    score: Estimate,
    dimensions: z.record(z.string(), Estimate).describe("By `judge.dimension`"),
    excluded: z.int(),
    skipped: z.int(),
  })
  .meta({ id: "Campaign" });
export type Campaign = z.infer<typeof Campaign>;
