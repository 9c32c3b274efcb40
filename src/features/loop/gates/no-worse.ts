// The `held_out` gate's test when the goal is `cheaper`.
import type { Arms } from "../../../api/cycles.ts";
import { describeMargin } from "../../../api/release-text.ts";
import { estimate, evidenceBeyond, evidenceWithin } from "../../../lib/statistics.ts";
import { type Finding, type GateInput, notEvaluated, points } from "./gate.ts";
import { describeVoided, isTooThin, type Pairs, pairsOf } from "./pairs.ts";

/** A small model's server may fail on just the hard tasks, and leaving those out could hide more than the margin. */
function strictScores({ baseline, candidate }: Arms): Pairs {
  const cells = candidate.cells.map((cell) => (cell.status === "excluded" ? { ...cell, score: 0 } : cell));
  return pairsOf({ baseline, candidate: { ...candidate, cells } }, ({ score }) => score);
}

export function noWorse(input: GateInput, margin: number): Finding {
  const scored = pairsOf(input, ({ score }) => score);
  if (isTooThin(scored)) return notEvaluated(describeVoided(scored), { voided: scored.voided });
  const { deltas, voided, baseline, candidate } = strictScores(input);
  const within = `within ${describeMargin(margin)}`;
  if (baseline <= margin)
    return notEvaluated(`The baseline scores only ${baseline.toFixed(2)}, so doing nothing would be ${within} of it.`);
  const [e_value, threshold] = [evidenceWithin(deltas, margin), 1 / input.alpha];
  // This bars the content for good, so it rests on real scores alone.
  const regressed = evidenceBeyond(scored.deltas, margin) >= threshold;
  const isWithin = candidate - baseline > -margin;
  const passes = !regressed && isWithin && e_value >= threshold;
  const [wins, losses] = [deltas.filter((delta) => delta > 0).length, deltas.filter((delta) => delta < 0).length];
  const evidence = isWithin
    ? `e-value ${Number(e_value.toPrecision(3))}, and ${Math.round(threshold)} is needed`
    : `it loses more than that${regressed ? ", for sure" : ""}`;
  return {
    status: passes ? "pass" : "fail",
    regressed,
    summary: `${passes ? "No worse" : "Not shown to be no worse"}, ${within}: ${points(candidate - baseline)} over ${deltas.length} independent tasks (${wins} won, ${losses} lost); ${evidence}.`,
    details: { baseline, candidate, gain: estimate(deltas, [-1, 1]), wins, losses, voided, e_value, threshold, margin },
  };
}
