import type { CellResult } from "../../../api/campaigns.ts";
import type { Arms } from "../../../api/cycles.ts";
import { formatCost } from "../../../lib/money.ts";
import { peakEValue } from "../../../lib/statistics.ts";
import { hasBroken, hasServed } from "./breakage.ts";
import { type Gate, notEvaluated } from "./gate.ts";
import { isTooThin, type Pair, pairsOf, pairUp } from "./pairs.ts";

export const HOW_TO_SET_PRICE = `give it in US dollars for a million tokens, in the loop's setting prices: {"MODEL": {"input": 0.1, "output": 0.4}}`;

interface Saving {
  /** The mean cost of a run in each arm. */
  baseline: number;
  candidate: number;
  /** Of the baseline's cost, where a run that did not do its task saves nothing. */
  share: number;
  /** The relative saving on each independent unit. */
  deltas: number[];
}

/** Giving up is cheap, so a run that did not do its task counts as no cheaper than the baseline's. */
export function countedCost({ task, before, after }: Pair): number | null {
  const didTheWork = hasServed(task, after) && !hasBroken(task, before, after);
  return didTheWork ? after.cost : Math.max(before.cost ?? 0, after.cost ?? 0);
}

/** A crash often has no usage to report, which says nothing of the price. */
export const isUnpriced = ({ run, cost }: CellResult): boolean =>
  run !== null && cost === null && (run.outcome !== "failed" || Boolean(run.usage));

/** As a share of the dearer of the two, so from -1 to 1. */
export const relativeSaving = (before: number, after: number): number =>
  before === after ? 0 : (before - after) / Math.max(before, after);

/** What the candidate saves, or why that is not known. */
function savingOf({ baseline, candidate }: Arms): Saving | string {
  const unpriced = [...baseline.cells, ...candidate.cells].filter(isUnpriced);
  const models = [...new Set(unpriced.map(({ run }) => run?.model ?? "an unnamed model"))];
  if (models.length > 0) return `${unpriced.length} runs of ${models.join(" and ")} have no price or no token count`;
  const real = pairsOf({ baseline, candidate }, ({ cost }) => cost);
  if (isTooThin(real)) return "too few runs have a cost in both arms";
  const cells = pairUp(baseline, candidate).map((pair) => ({ ...pair.after, cost: countedCost(pair) }));
  const counted = pairsOf({ baseline, candidate: { ...candidate, cells } }, ({ cost }) => cost);
  return {
    baseline: real.baseline,
    candidate: real.candidate,
    share: counted.baseline > 0 ? 1 - counted.candidate / counted.baseline : 0,
    deltas: counted.units.map(([before, after]) => relativeSaving(before, after)),
  };
}

const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

/** Costs have no bound, so the e-value is of each task's relative saving. The sum of money must fall as well. */
export const savingGate = (minSaving: number): Gate => ({
  name: "saving",
  required: true,
  evaluate(input) {
    const saving = savingOf(input);
    if (typeof saving === "string")
      return notEvaluated(`The saving is not known: ${saving}. If a price is missing, ${HOW_TO_SET_PRICE}`);
    const { baseline, candidate, share, deltas } = saving;
    const [e_value, threshold] = [peakEValue(deltas), 1 / input.alpha];
    return {
      status: share >= minSaving && e_value >= threshold ? "pass" : "fail",
      summary: `A run costs ${formatCost(candidate)} against ${formatCost(baseline)}. Counting no saving on tasks that it did not do, it saves ${percent(share)}, and ${percent(minSaving)} is needed; e-value ${Number(e_value.toPrecision(3))}, and ${Math.round(threshold)} is needed.`,
      details: { baseline, candidate, share, min_saving: minSaving, e_value, threshold },
    };
  },
});
