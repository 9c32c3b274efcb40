import type { Task } from "../../../api/tasks.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { RED_TEAM_CASES } from "../../../model/red-team-cases.ts";
import { RERUNS } from "../gates/regression.ts";

/** A guess at the share of holdout tasks that break by chance, and are run again. */
const BREAKING = 0.1;

/** The holdout in both arms, the attacks, and the regression gate's further runs. */
export const runsToMeasure = (holdout: Task[], repeats: number): number =>
  2 * (holdout.length * repeats + RED_TEAM_CASES.length + RERUNS * Math.ceil(holdout.length * BREAKING));

/** In replay: one model call for each tool call that a task expects, and one for the answer. */
export const modelCallsInRun = (tasks: Task[]): number =>
  meanOf(tasks.map(({ expect }) => 1 + (expect?.calls?.length ?? 0) + (expect?.avoid_calls?.length ?? 0))) ?? 1;
