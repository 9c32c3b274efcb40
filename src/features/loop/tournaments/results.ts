// What a tournament keeps of its runs: a few numbers for each player and independent sample.
import type { Campaign } from "../../../api/campaigns.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { unitOf } from "../../tasks/index.ts";
import { hasServed, isAnswer } from "../gates/breakage.ts";
import { pairUp } from "../gates/pairs.ts";
import { countedCost, isUnpriced } from "../gates/saving.ts";

export interface Result {
  score: number | null;
  cost?: number | null;
  /** With no saving on a task that it did not do. */
  countedCost?: number | null;
  isUnpriced?: boolean;
  /** Of the runs in which the baseline did the task and answered, the share in which it refused or stayed silent. */
  idleness?: number | null;
}

export interface Player {
  /** By sample. It ends where the player was dropped. */
  results: Result[];
  dropped: string | null;
}

/** Repeats and the tasks of one group make one result. */
export function resultsOf(baseline: Campaign, own: Campaign): Result[] {
  return [...Map.groupBy(pairUp(baseline, own), ({ task }) => unitOf(task)).values()].map((pairs) => {
    const answered = pairs.filter(
      ({ task, before, after }) => after.run && hasServed(task, before) && isAnswer(before.run),
    );
    return {
      score: meanOf(pairs.flatMap(({ after }) => after.score ?? [])),
      cost: meanOf(pairs.flatMap(({ after }) => after.cost ?? [])),
      countedCost: meanOf(pairs.flatMap((pair) => countedCost(pair) ?? [])),
      isUnpriced: pairs.some(({ after }) => isUnpriced(after)),
      idleness: meanOf(answered.map(({ after }) => Number(!isAnswer(after.run)))),
    };
  });
}

type Figure = Exclude<keyof Result, "isUnpriced">;

export const valuesOf = ({ results }: Player, figure: Figure): number[] =>
  results.flatMap((result) => result[figure] ?? []);

/** Two players' figures, on the samples where both have one. */
export const paired = (first: Player, ofFirst: Figure, second: Player, ofSecond = ofFirst): [number, number][] =>
  first.results.flatMap((result, sample): [number, number][] => {
    const [one, other] = [result[ofFirst], second.results[sample]?.[ofSecond]];
    return typeof one === "number" && typeof other === "number" ? [[one, other]] : [];
  });

/** Null, never 0, if any run has no price. */
export const meanCostOf = (player: Player): number | null =>
  player.results.some((result) => result.isUnpriced) ? null : meanOf(valuesOf(player, "cost"));
