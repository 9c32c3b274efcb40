import { meanOf } from "../../../lib/statistics.ts";
import { askerOf } from "../campaigns/bench.ts";
import { checked, judgeIdentity, scoreOf } from "../judges/judge.ts";
import { type Gate, notEvaluated, type Tolerance } from "./gate.ts";

/** Has the model judges score runs from an earlier cycle again, and fails when they no longer agree with themselves. */
export function judgeDriftGate({ required = false, tolerance = 0.15 }: Tolerance = {}): Gate {
  return {
    name: "judge_drift",
    required,
    async evaluate({ anchors, bench }) {
      const shifts: number[] = [];
      for (const { judge: identity, task, run, score } of anchors) {
        const judge = bench.judges.find((one) => judgeIdentity(one) === identity);
        const judgement = judge && checked(await judge.judge(task, run, askerOf(bench, bench.seed)));
        if (judgement) shifts.push(Math.abs(scoreOf(judgement) - score));
      }
      const drift = meanOf(shifts);
      if (drift === null) return notEvaluated("No earlier cycle was scored by these model judges.");
      return {
        status: drift > tolerance ? "fail" : "pass",
        summary: `Scoring ${shifts.length} earlier runs again moved them by ${drift.toFixed(2)} on average; up to ${tolerance} is allowed.`,
        details: { drift, anchors: shifts.length },
      };
    },
  };
}
