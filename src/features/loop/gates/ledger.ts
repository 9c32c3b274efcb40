// Checking one candidate often is free, but trying many is not: each spends a share of the error rate.

import type { Task } from "../../../api/tasks.ts";
import type { HoldoutSummary } from "../../../api/verdicts.ts";
import { memoize } from "../../../lib/memoize.ts";
import { detectableGain } from "../../../lib/statistics.ts";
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

/** Leaves out the most used tasks when the fresher ones alone can detect a smaller gain. */
export function planHoldout(holdout: Task[], ledger: LedgerEntry[], alpha: number): HoldoutPlan {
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
    return { tasks, units, attempt: most + 1, alpha: share, detectable_gain: gainOf(JSON.stringify([units, share])) };
  };
  const plans = [...new Set(used.map(({ uses }) => uses))].sort((a, b) => b - a).map(planWithin);
  return plans.sort((a, b) => (a.detectable_gain ?? 2) - (b.detectable_gain ?? 2))[0] ?? planWithin(0);
}
