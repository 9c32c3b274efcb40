// About how much a cycle will run, before it does.
import type { CycleEstimate } from "../../../api/cycles.ts";
import type { Task } from "../../../api/tasks.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { RED_TEAM_CASES } from "../../../model/red-team-cases.ts";
import { RERUNS } from "../gates/regression.ts";
import { replayModelOf } from "../settings.ts";
import type { CyclePlan } from "./stores.ts";

/** A guess at the share of holdout tasks that break by chance, and are run again. */
const BREAKING = 0.1;
/** GEPA reflects once for two minibatches of three. */
const RUNS_A_REFLECTION = 6;

/** The holdout in both arms, the attacks, and the regression gate's further runs. */
export const runsToMeasure = (holdout: Task[], repeats: number): number =>
  2 * (holdout.length * repeats + RED_TEAM_CASES.length + RERUNS * Math.ceil(holdout.length * BREAKING));

/** In replay: one model call for each tool call that a task expects, and one for the answer. */
export const modelCallsInRun = (tasks: Task[]): number =>
  meanOf(tasks.map(({ expect }) => 1 + (expect?.calls?.length ?? 0) + (expect?.avoid_calls?.length ?? 0))) ?? 1;

export function estimateCycle({ splits, settings, candidate }: CyclePlan): CycleEstimate {
  const model = replayModelOf(settings);
  const searching = candidate ? 0 : settings.max_search_runs;
  const runs = searching + runsToMeasure(splits.holdout, settings.repeats);
  const inRun = (model ? modelCallsInRun(splits.holdout) : 1) + (settings.judge ? 1 : 0);
  const calls = Math.min(Math.round(runs * inRun + searching / RUNS_A_REFLECTION), settings.max_calls ?? Infinity);
  const summary = model
    ? `Replay on ${model.name} will make about ${calls} model calls, in up to ${runs} runs. No tool is run.`
    : `Workers will make up to ${runs} runs with the agent's real tools. That is about ${calls} calls in all.`;
  return { by: model ? "replay" : "workers", runs, calls, summary };
}
