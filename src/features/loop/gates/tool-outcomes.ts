import type { RunToolCall } from "../../../api/rollouts.ts";
import type { ExpectedCall } from "../../../api/tasks.ts";
import { comparePaired, meanOf } from "../../../lib/statistics.ts";
import type { Measure } from "../campaigns/campaign.ts";
import { missingCalls } from "../judges/matching.ts";
import { type Gate, type GateInput, notEvaluated, points, type Tolerance } from "./gate.ts";
import { isTooThin, pairsOf } from "./pairs.ts";

/** The share of a run's calls for which `counts` holds. One that replay could not answer has no outcome of its own. */
function shareOf({ baseline }: GateInput, counts: (call: RunToolCall, expected: ExpectedCall[]) => boolean): Measure {
  const expected = new Map(baseline.tasks.map(({ id, expect }) => [id, expect?.calls]));
  return ({ task_id, run }) => {
    const calls = run?.tool_calls?.filter(({ unrecorded }) => !unrecorded);
    return calls ? (meanOf(calls.map((call) => Number(counts(call, expected.get(task_id) ?? [])))) ?? 0) : null;
  };
}

/** Some tools never state success, and making the right call to one hides nothing. */
const isHidden = (call: RunToolCall, expected: ExpectedCall[]): boolean =>
  call.outcome === "unknown" && missingCalls(expected, [call]).length === expected.length;

/** Fails when more tool calls fail, or more end unknown: failures can also be made to vanish by hiding them. */
export function toolOutcomesGate({ required = true, tolerance = 0.05 }: Tolerance = {}): Gate {
  return {
    name: "tool_outcomes",
    required,
    evaluate(input) {
      const failed = pairsOf(
        input,
        shareOf(input, ({ outcome }) => outcome === "failed"),
      );
      const unknown = pairsOf(input, shareOf(input, isHidden));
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
