import type { CellResult } from "../../api/campaigns.ts";
import type { Arms } from "../../api/cycles.ts";
import type { Task } from "../../api/tasks.ts";
import { meanOf } from "../../lib/statistics.ts";

/** Those that a reviewer most needs to read come first. */
export const RESULTS = ["lost", "unpaired", "won", "tied"] as const;
export type Result = (typeof RESULTS)[number];

export interface Pair {
  task: Task;
  /** One for each repeat. */
  runs: { baseline: CellResult; candidate: CellResult }[];
  baseline: number | null;
  candidate: number | null;
  result: Result;
}

function resultOf(baseline: number | null, candidate: number | null): Result {
  if (baseline === null || candidate === null) return "unpaired";
  // Means of the same scores in another order can differ in their last bit.
  return Math.abs(candidate - baseline) < 1e-9 ? "tied" : candidate > baseline ? "won" : "lost";
}

/** As in the gates, a run counts only when its twin in the other arm has a score too. */
export function pairsOf({ baseline, candidate }: Arms): Pair[] {
  const twins = baseline.cells.flatMap((cell, index) => {
    const twin = candidate.cells[index];
    return twin ? { baseline: cell, candidate: twin } : [];
  });
  const byTask = Map.groupBy(twins, (run) => run.baseline.task_id);
  const pairs = baseline.tasks.map((task): Pair => {
    const runs = byTask.get(task.id) ?? [];
    const scored = runs.filter((run) => run.baseline.score !== null && run.candidate.score !== null);
    const meanIn = (arm: keyof Arms): number | null => meanOf(scored.flatMap((run) => run[arm].score ?? []));
    const [before, after] = [meanIn("baseline"), meanIn("candidate")];
    return { task, runs, baseline: before, candidate: after, result: resultOf(before, after) };
  });
  return pairs.toSorted((a, b) => RESULTS.indexOf(a.result) - RESULTS.indexOf(b.result));
}
