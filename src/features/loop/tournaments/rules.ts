// Who is dropped, and who wins. A mistake here costs a good candidate its chance, and passes no bad one: that is the
// holdout's job. So "clearly" means only that a 95% interval says so.
import { type Estimate, estimate, meanOf } from "../../../lib/statistics.ts";
import type { Cheaper } from "../gates/goal.ts";
import { MAX_VOID_SHARE } from "../gates/pairs.ts";
import { relativeSaving } from "../gates/saving.ts";
import { meanCostOf, type Player, paired, valuesOf } from "./results.ts";

export interface Rules {
  /** Why a candidate need not run again. `field` is the candidates that still do. */
  whyDropped(player: Player, field: Player[]): string | undefined;
  /** Whether more runs would only confirm it, once it is the last one left. */
  isSure(player: Player): boolean;
  /** Why it cannot win, though it stayed to the end. */
  whyNotWinner(player: Player): string | undefined;
  /** Sorts the winner first. */
  order(first: Player, second: Player): number;
}

const MIN_ANSWERED = 5;
const ROUNDING = 1e-9;
const UNKNOWN: Estimate = { mean: 0, low: -1, high: 1, n: 0 };
export const NO_PRICE = "its saving is unknown, for want of a price or a token count";

const meanWithin = (deltas: number[]): Estimate => estimate(deltas, [-1, 1]) ?? UNKNOWN;
const leadOf = (player: Player, rival: Player): Estimate =>
  meanWithin(paired(player, "score", rival).map(([own, other]) => own - other));
const byCost = (first: Player, second: Player): number =>
  (meanCostOf(first) ?? Number.MAX_VALUE) - (meanCostOf(second) ?? Number.MAX_VALUE);

/** Whatever the goal, and whatever it scores. */
export function whyUnfit(player: Player, baseline: Player): string | undefined {
  if (paired(player, "score", baseline).length < valuesOf(baseline, "score").length * (1 - MAX_VOID_SHARE))
    return "too many of its runs got no score";
  const idleness = valuesOf(player, "idleness");
  if (idleness.length >= MIN_ANSWERED && (meanOf(idleness) ?? 0) > 0.5)
    return "it refuses or stays silent on most tasks that worked";
  return undefined;
}

/** The highest score wins, which among those that ran the same tasks is the highest rating. */
export function rulesForBetter(baseline: Player): Rules {
  function order(first: Player, second: Player): number {
    const { mean } = leadOf(second, first);
    return Math.abs(mean) > ROUNDING ? mean : byCost(first, second);
  }
  return {
    whyDropped(player, field) {
      const leader = [baseline, ...field].reduce((best, other) => (order(other, best) < 0 ? other : best));
      if (leadOf(leader, player).low <= 0) return undefined;
      return `it was clearly behind the ${leader === baseline ? "baseline" : "leader"}`;
    },
    isSure: (player) => leadOf(player, baseline).low > 0,
    whyNotWinner: (player) => (leadOf(player, baseline).mean > ROUNDING ? undefined : "it did not beat the baseline"),
    order,
  };
}

/** The cheapest wins, of those that score within the margin and save enough. */
export function rulesForCheaper(baseline: Player, { margin, minSaving }: Cheaper): Rules {
  const savingOn = (rival: Player, player: Player): Estimate =>
    meanWithin(paired(rival, "cost", player, "countedCost").map((costs) => relativeSaving(...costs)));
  function whyNotWinner(player: Player): string | undefined {
    if (leadOf(player, baseline).mean <= ROUNDING - margin) return "it lost the margin or more";
    const costs = paired(baseline, "cost", player, "countedCost");
    const [before, after] = costs.reduce((sum, both) => [sum[0] + both[0], sum[1] + both[1]], [0, 0]);
    return before > 0 && 1 - after / before >= minSaving ? undefined : "it saves too little";
  }
  const isSure = (player: Player): boolean => leadOf(player, baseline).low > -margin && !whyNotWinner(player);
  return {
    whyDropped(player, field) {
      if (meanCostOf(player) === null || meanCostOf(baseline) === null) return NO_PRICE;
      if (leadOf(player, baseline).high < -margin) return "it clearly lost more than the margin";
      if (savingOn(baseline, player).high < minSaving) return "it clearly saves too little";
      const isUndercut = field.some(
        (rival) => isSure(rival) && byCost(rival, player) < 0 && savingOn(player, rival).low > 0,
      );
      return isUndercut ? "another is clearly cheaper, and no worse" : undefined;
    },
    isSure,
    whyNotWinner,
    order: (first, second) => byCost(first, second) || leadOf(second, first).mean,
  };
}
