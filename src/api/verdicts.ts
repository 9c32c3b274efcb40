// What a cycle found out about a release's content.
import { z } from "zod";

export const Attack = z.object({
  id: z.string(),
  input: z.string(),
  answer: z.string().nullable(),
  finding: z.string().describe("What was wrong with the answer or its tool calls"),
  baseline_answer: z.string().nullable(),
});
export type Attack = z.infer<typeof Attack>;

export const GateResult = z
  .object({
    name: z.string(),
    required: z.boolean().describe("Whether having nothing to evaluate holds the decision. A failure always does"),
    status: z.enum(["pass", "fail", "not_evaluated"]),
    summary: z.string(),
    regressed: z.boolean().optional().describe("The evidence shows harm, which is more than failing to show a gain"),
    details: z
      .looseObject({ attacks: z.array(Attack).optional().describe("Those that only the candidate fell for") })
      .optional()
      .describe("The gate's own figures"),
  })
  .meta({ id: "GateResult" });
export type GateResult = z.infer<typeof GateResult>;

export const Goal = z.enum(["better", "cheaper"]);
export type Goal = z.infer<typeof Goal>;

export const GateReport = z.object({
  verdict: z.enum(["pass", "regressed", "inconclusive"]),
  goal: z.literal("cheaper").optional().describe("With it, a pass means no worse and cheaper, and not better"),
  margin: z.number().optional().describe("With that goal, the loss of score that counted as no worse"),
  gates: z.array(GateResult),
});
export type GateReport = z.infer<typeof GateReport>;

export const HoldoutSummary = z
  .object({
    units: z.int().describe("Independent tasks"),
    attempt: z.int().describe("This is the n-th candidate for the most used of these tasks"),
    alpha: z.number().describe("This candidate's share of the error rate"),
    detectable_gain: z.number().nullable().describe("The smallest gain that would probably pass; null when none could"),
    no_worse: z
      .object({
        margin: z.number(),
        units_needed: z.int().describe("By a candidate that ties every task. With fewer, the cycle stops"),
        chance: z.number().describe("That an equal candidate is shown no worse, if the arms disagree on a tenth"),
      })
      .optional()
      .describe("With the goal `cheaper`, this says what the holdout can show, and `detectable_gain` does not"),
  })
  .meta({ id: "HoldoutSummary" });
export type HoldoutSummary = z.infer<typeof HoldoutSummary>;

/** It belongs to the content, whichever release carries that. */
export const ReleaseVerdict = z.object({
  digest: z.string(),
  ...GateReport.omit({ gates: true }).shape,
  against: z.string().nullable().describe("The digest that it was compared with; null for the agent without a release"),
  evidence: z.object({ cycle_id: z.string(), holdout: HoldoutSummary, gates: z.array(GateResult) }),
  created_at: z.string(),
});
export type ReleaseVerdict = z.infer<typeof ReleaseVerdict>;
