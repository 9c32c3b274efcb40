import type { Campaign, CellResult } from "../../../api/campaigns.ts";
import type { Task } from "../../../api/tasks.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { hashOf } from "../../../model/hash.ts";
import { unitOf } from "../../tasks/index.ts";
import { byUnit, type Measure } from "../campaigns/campaign.ts";
import type { GateInput } from "./gate.ts";

export interface Pairs {
  /** Candidate minus baseline for each independent unit, in an order that no result has a say in. */
  deltas: number[];
  /** Both arms' values, in that order. */
  units: [baseline: number, candidate: number][];
  /** Units without a pair. */
  voided: number;
  baseline: number;
  candidate: number;
}

/** Faults that fall on one arm's hard tasks would flatter it, so many of them void the comparison. */
export const MAX_VOID_SHARE = 0.2;

export const isTooThin = ({ deltas, voided }: Pairs): boolean =>
  deltas.length === 0 || voided > (deltas.length + voided) * MAX_VOID_SHARE;

/** A cell counts only when its twin in the other arm has a value too. */
export function pairsOf({ baseline, candidate }: Pick<GateInput, "baseline" | "candidate">, measure: Measure): Pairs {
  const hasValue = (cell: CellResult | undefined): boolean => cell !== undefined && typeof measure(cell) === "number";
  const isPaired = (_: unknown, index: number): boolean =>
    hasValue(baseline.cells[index]) && hasValue(candidate.cells[index]);
  const before = byUnit({ tasks: baseline.tasks, cells: baseline.cells.filter(isPaired) }, measure);
  const after = byUnit({ tasks: candidate.tasks, cells: candidate.cells.filter(isPaired) }, measure);
  const ordered = [...before.keys()].map((unit) => [hashOf(unit), unit] as const).sort(([a], [b]) => (a < b ? -1 : 1));
  const units: Pairs["units"] = ordered.map(([, unit]) => [before.get(unit) ?? 0, after.get(unit) ?? 0]);
  return {
    deltas: units.map(([from, to]) => to - from),
    units,
    voided: new Set(baseline.tasks.map(unitOf)).size - before.size,
    baseline: meanOf([...before.values()]) ?? 0,
    candidate: meanOf([...after.values()]) ?? 0,
  };
}

export const describeVoided = ({ deltas, voided }: Pairs): string =>
  `${voided} of ${voided + deltas.length} holdout tasks lack a score in one arm.`;

export interface Pair {
  task: Task;
  before: CellResult;
  after: CellResult;
}

/** Each run of the baseline, with its twin in the other arm. */
export function pairUp(baseline: Campaign, candidate: Campaign): Pair[] {
  const tasks = new Map(baseline.tasks.map((task) => [task.id, task]));
  return baseline.cells.flatMap((before, index) => {
    const [task, after] = [tasks.get(before.task_id), candidate.cells[index]];
    return task && after ? { task, before, after } : [];
  });
}
