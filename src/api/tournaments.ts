// Several candidates, ranked on the validation tasks.
import { z } from "zod";
import { Estimate } from "./campaigns.ts";

const Standing = z
  .object({
    id: z.string().nullable().describe("The candidate's release; null for the baseline"),
    model: z.string().nullable().describe("As its runs name it"),
    rating: Estimate.describe("Bradley-Terry, in Elo points above the baseline, with a 95% interval"),
    score: Estimate.describe("On the tasks that it ran, which are fewer if it was dropped"),
    cost_usd: z.number().nullable().describe("The mean for a run. Null if a run has no price"),
    dropped: z.string().nullable().describe("Why it cannot win, if it cannot"),
  })
  .meta({ id: "Standing" });
export type Standing = z.infer<typeof Standing>;

export const Tournament = z
  .object({
    standings: z.array(Standing).describe("The highest rating first"),
    winner: z.string().nullable().describe("Null until the last round is over, and if the baseline stays"),
    runs: z.int(),
    most_runs: z.int().describe("What trying all on all would take"),
  })
  .meta({ id: "Tournament" });
export type Tournament = z.infer<typeof Tournament>;
