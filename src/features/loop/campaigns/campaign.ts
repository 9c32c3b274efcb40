import type { Arm, Campaign, CellResult, Spending } from "../../../api/campaigns.ts";
import type { CycleProgress } from "../../../api/cycles.ts";
import type { Task } from "../../../api/tasks.ts";
import { type Estimate, estimate, meanOf } from "../../../lib/statistics.ts";
import { refuseOverlap, unitOf } from "../../tasks/index.ts";
import { type Bench, type BenchOptions, benchOf } from "./bench.ts";
import { runCell } from "./cell.ts";

export type Progress = Pick<CycleProgress, "done" | "total" | "spent">;

export interface CampaignOptions extends BenchOptions {
  tasks: Task[];
  /** The agent as it is, by default. */
  arm?: Partial<Arm>;
  onProgress?(progress: Progress): void;
}

export type Measure = (cell: CellResult) => number | null | undefined;

export const armOf = ({ prompt = null, model = null, lessons_digest }: Partial<Arm> = {}): Arm => ({
  prompt,
  model,
  ...(lessons_digest && { lessons_digest }),
});

/** Repeats of a task, and tasks of a group, are not independent evidence: each unit gives one number. */
export function byUnit({ tasks, cells }: Pick<Campaign, "tasks" | "cells">, measure: Measure): Map<string, number> {
  const units = new Map(tasks.map((task) => [task.id, unitOf(task)]));
  const means = [...Map.groupBy(cells, (cell) => units.get(cell.task_id) ?? "")].flatMap(([unit, ofUnit]) => {
    const mean = meanOf(ofUnit.flatMap((cell) => measure(cell) ?? []));
    return mean === null ? [] : [[unit, mean] as const];
  });
  return new Map(means);
}

function summarise(arm: Arm, tasks: Task[], cells: CellResult[]): Campaign {
  const estimateOf = (measure: Measure): Estimate | null => estimate([...byUnit({ tasks, cells }, measure).values()]);
  const scoresOf = ({ judgements }: CellResult): [string, number][] =>
    judgements.flatMap(({ judge, dimensions }) =>
      Object.entries(dimensions).map(([name, score]): [string, number] => [`${judge}.${name}`, score]),
    );
  const names = [...new Set(cells.flatMap(scoresOf).map(([name]) => name))];
  const dimensions = names.map((name) => [name, estimateOf((cell) => new Map(scoresOf(cell)).get(name))]);
  const count = (status: CellResult["status"]): number => cells.filter((cell) => cell.status === status).length;
  return {
    arm,
    tasks,
    cells,
    score: estimateOf((cell) => cell.score),
    dimensions: Object.fromEntries(dimensions),
    excluded: count("excluded"),
    skipped: count("skipped"),
  };
}

/** The arms take turns on each task, so that a change in the world or a ceiling hits them alike. */
export async function runArms<const Arms extends Arm[]>(
  bench: Bench,
  arms: Arms,
  tasks: Task[],
  onProgress?: (progress: Progress) => void,
): Promise<{ [Index in keyof Arms]: Campaign }> {
  const repeats = Array.from({ length: bench.repeats }, (_, repeat) => repeat);
  const plan = tasks.flatMap((task) => repeats.flatMap((repeat) => arms.map((arm) => ({ arm, task, repeat }))));
  const cells: CellResult[] = [];
  const queue = plan.entries();
  let done = 0;
  let failure: { error: unknown } | undefined;
  const work = async (): Promise<void> => {
    for (const [index, { arm, task, repeat }] of queue) {
      if (failure) return;
      bench.signal?.throwIfAborted();
      cells[index] = await runCell(bench, arm, task, repeat);
      onProgress?.({ done: ++done, total: plan.length, spent: { ...bench.budget.spent } });
    }
  };
  // Every worker is waited for, so that nothing is still running when an error reaches the caller.
  await Promise.all(
    Array.from({ length: bench.concurrency }, () => work().catch((error: unknown) => (failure ??= { error }))),
  );
  if (failure) throw failure.error;
  const campaigns = arms.map((arm, position) =>
    summarise(
      arm,
      tasks,
      cells.filter((_, index) => index % arms.length === position),
    ),
  );
  return campaigns as { [Index in keyof Arms]: Campaign };
}

/** Runs and scores every task `repeats` times. With storage, running it again does only what is missing. */
export async function runCampaign(options: CampaignOptions): Promise<Campaign & { spent: Spending }> {
  refuseOverlap({ train: options.tasks, validation: [], holdout: [] });
  const bench = benchOf(options);
  const [campaign] = await runArms(bench, [armOf(options.arm)], options.tasks, options.onProgress);
  return { ...campaign, spent: bench.budget.spent };
}
