// Checking one candidate often is free, but trying many is not: each spends a share of the error rate.

import type { Task } from "../../../api/tasks.ts";
import type { HoldoutSummary } from "../../../api/verdicts.ts";
import { memoize } from "../../../lib/memoize.ts";
import { chanceToShowWithin, detectableGain, tasksToShowWithin } from "../../../lib/statistics.ts";
import { identitiesOf, unitOf } from "../../tasks/index.ts";

export interface LedgerEntry {
  cycle: string;
  candidate: string;
  /** The identities of the tasks that it was tried on. */
  tasks: string[];
}

export interface HoldoutPlan extends HoldoutSummary {
  tasks: Task[];
}

/** The k-th candidate gets alpha / (k (k + 1)), which adds up to alpha over any number of them. */
const shareOfAlpha = (alpha: number, attempt: number): number => alpha / (attempt * (attempt + 1));

/** Each takes a simulation, and every plan asks again. */
const gainOf = memoize((key) => detectableGain(...(JSON.parse(key) as [number, number])), 1000);

const noWorseOf = memoize((key) => {
  const [units, margin, alpha] = JSON.parse(key) as [number, number, number];
  return { margin, units_needed: tasksToShowWithin(margin, alpha), chance: chanceToShowWithin(units, margin, alpha) };
}, 1000);

export const isLargeEnough = ({ units, detectable_gain, no_worse }: HoldoutSummary): boolean =>
  no_worse ? units >= no_worse.units_needed : detectable_gain !== null;

/** The more, the better. */
function powerOf(plan: HoldoutSummary): number {
  if (!isLargeEnough(plan)) return -1;
  return plan.no_worse?.chance ?? 1 - (plan.detectable_gain ?? 1);
}

/** Leaves out the most used tasks when the fresher ones alone can show more. `margin` is for the goal `cheaper`. */
export function planHoldout(holdout: Task[], ledger: LedgerEntry[], alpha: number, margin?: number): HoldoutPlan {
  const exposures = Map.groupBy(
    ledger.flatMap(({ tasks }) => tasks),
    (identity) => identity,
  );
  const used = holdout.map((task) => ({
    task,
    uses: identitiesOf(task).reduce((sum, identity) => sum + (exposures.get(identity)?.length ?? 0), 0),
  }));
  const planWithin = (most: number): HoldoutPlan => {
    const tasks = used.filter(({ uses }) => uses <= most).map(({ task }) => task);
    const [units, share] = [new Set(tasks.map(unitOf)).size, shareOfAlpha(alpha, most + 1)];
    return {
      tasks,
      units,
      attempt: most + 1,
      alpha: share,
      detectable_gain: gainOf(JSON.stringify([units, share])),
      ...(margin !== undefined && { no_worse: noWorseOf(JSON.stringify([units, margin, share])) }),
    };
  };
  const plans = [...new Set(used.map(({ uses }) => uses))].sort((a, b) => b - a).map(planWithin);
  return plans.sort((a, b) => powerOf(b) - powerOf(a))[0] ?? planWithin(0);
}
