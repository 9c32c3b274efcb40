import { comparePaired, meanOf } from "../../../lib/statistics.ts";
import type { Outcome } from "../../../model/outcome.ts";
import type { Measure } from "../campaigns/campaign.ts";
import { type Gate, notEvaluated, points, type Tolerance } from "./gate.ts";
import { isTooThin, pairsOf } from "./pairs.ts";

/** A call that replay could not answer has no outcome of its own. The task's checks score it. */
const shareOf =
  (wanted: Outcome): Measure =>
  ({ run }) => {
    const calls = run?.tool_calls?.filter(({ unrecorded }) => !unrecorded);
    return calls ? (meanOf(calls.map(({ outcome }) => Number(outcome === wanted))) ?? 0) : null;
  };

/** Fails when more tool calls fail, or more end unknown: failures can also be made to vanish by hiding them. */
export function toolOutcomesGate({ required = true, tolerance = 0.05 }: Tolerance = {}): Gate {
  return {
    name: "tool_outcomes",
    required,
    evaluate(input) {
      const [failed, unknown] = [pairsOf(input, shareOf("failed")), pairsOf(input, shareOf("unknown"))];
      if (isTooThin(failed))
        return notEvaluated(`Tool calls were not observed in both arms of ${failed.voided} tasks.`);
      const [failedRise, unknownRise] = [failed.candidate - failed.baseline, unknown.candidate - unknown.baseline];
      // Here a higher value is worse, so a "pass" is proof of harm.
      const regressed = comparePaired(failed.deltas, input.alpha).verdict === "pass";
      return {
        status: regressed || Math.max(failedRise, unknownRise) > tolerance ? "fail" : "pass",
        regressed,
        summary: `Failed tool calls ${points(failedRise)}, unknown ${points(unknownRise)}; up to ${points(tolerance)} is allowed.`,
        details: { failed: [failed.baseline, failed.candidate], unknown: [unknown.baseline, unknown.candidate] },
      };
    },
  };
}
