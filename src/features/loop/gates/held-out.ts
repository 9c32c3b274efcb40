import { comparePaired, estimate, peakEValue } from "../../../lib/statistics.ts";
import { type Gate, type GateOptions, notEvaluated, points } from "./gate.ts";
import { isTooThin, pairsOf } from "./pairs.ts";

/** Passes when the paired e-value, checked after each task, reaches 1 / alpha. */
export function heldOutGate({ required = true }: GateOptions = {}): Gate {
  return {
    name: "held_out",
    required,
    evaluate(input) {
      const pairs = pairsOf(input, ({ score }) => score);
      const { deltas, voided, baseline, candidate } = pairs;
      if (isTooThin(pairs))
        return notEvaluated(`${voided} of ${voided + deltas.length} holdout tasks lack a score in one arm.`, {
          voided,
        });
      const regressed = comparePaired(deltas, input.alpha).verdict === "regressed";
      const [e_value, threshold] = [peakEValue(deltas), 1 / input.alpha];
      const passes = !regressed && candidate > baseline && e_value >= threshold;
      const [wins, losses] = [deltas.filter((delta) => delta > 0).length, deltas.filter((delta) => delta < 0).length];
      const evidence = regressed
        ? "the candidate is worse"
        : `e-value ${Number(e_value.toPrecision(3))}, and ${Math.round(threshold)} is needed`;
      return {
        status: passes ? "pass" : "fail",
        regressed,
        summary: `${points(candidate - baseline)} over ${deltas.length} tasks (${wins} won, ${losses} lost): ${evidence}.`,
        details: { baseline, candidate, gain: estimate(deltas, [-1, 1]), wins, losses, voided, e_value, threshold },
      };
    },
  };
}
