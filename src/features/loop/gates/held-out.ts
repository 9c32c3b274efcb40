import { comparePaired, estimate, peakEValue } from "../../../lib/statistics.ts";
import { type Gate, type GateInput, type GateOptions, notEvaluated, points } from "./gate.ts";
import { noWorse } from "./no-worse.ts";
import { describeVoided, isTooThin, pairsOf } from "./pairs.ts";

/** Of the error rate. The rest is for a gain that shows only over all tasks, as another model's may. */
const SHARE_OF_FAILURES = 0.8;

/** Guards can only stay as they are or add noise, so a gain is also looked for in the other tasks alone. */
function evidenceIn(input: GateInput, deltas: number[]): number {
  const guards = new Set(input.baseline.tasks.flatMap(({ id, guard }) => (guard ? id : [])));
  const onFailures = pairsOf(input, ({ task_id, score }) => (guards.has(task_id) ? null : score)).deltas;
  const couldPass = SHARE_OF_FAILURES * peakEValue(onFailures.map(() => 1)) >= 1 / input.alpha;
  if (guards.size === 0 || !couldPass) return peakEValue(deltas);
  return Math.max(SHARE_OF_FAILURES * peakEValue(onFailures), (1 - SHARE_OF_FAILURES) * peakEValue(deltas));
}

/** Passes when the paired e-value, checked after each task, reaches 1 / alpha. */
export function heldOutGate({ required = true }: GateOptions = {}): Gate {
  return {
    name: "held_out",
    required,
    evaluate(input) {
      if (input.margin !== undefined) return noWorse(input, input.margin);
      const pairs = pairsOf(input, ({ score }) => score);
      const { deltas, voided, baseline, candidate } = pairs;
      if (isTooThin(pairs)) return notEvaluated(describeVoided(pairs), { voided });
      const regressed = comparePaired(deltas, input.alpha).verdict === "regressed";
      const [e_value, threshold] = [evidenceIn(input, deltas), 1 / input.alpha];
      const passes = !regressed && candidate > baseline && e_value >= threshold;
      const [wins, losses] = [deltas.filter((delta) => delta > 0).length, deltas.filter((delta) => delta < 0).length];
      const evidence = regressed
        ? "the candidate is worse"
        : e_value >= threshold && !passes
          ? "it loses as much as it gains"
          : `e-value ${Number(e_value.toPrecision(3))}, and ${Math.round(threshold)} is needed`;
      const samples = deltas.length + voided < input.baseline.tasks.length ? "groups of tasks" : "tasks";
      return {
        status: passes ? "pass" : "fail",
        regressed,
        summary: `${points(candidate - baseline)} over ${deltas.length} ${samples} (${wins} won, ${losses} lost): ${evidence}.`,
        details: { baseline, candidate, gain: estimate(deltas, [-1, 1]), wins, losses, voided, e_value, threshold },
      };
    },
  };
}
