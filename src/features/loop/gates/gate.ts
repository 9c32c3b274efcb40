import type { Campaign } from "../../../api/campaigns.ts";
import { holds } from "../../../api/release-text.ts";
import type { Run } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import type { GateReport, GateResult } from "../../../api/verdicts.ts";
import { messageOf } from "../../../lib/text.ts";
import { OverQuota } from "../../../model/usage.ts";
import type { Bench } from "../campaigns/bench.ts";

/** A run and the score that a model judge once gave it. */
export interface Anchor {
  judge: string;
  task: Task;
  run: Run;
  score: number;
}

export interface GateInput {
  /** Both arms on the same holdout tasks. */
  baseline: Campaign;
  candidate: Campaign;
  /** This candidate's share of the error rate. */
  alpha: number;
  /** Set when the goal is `cheaper`: the loss of score that counts as no worse. */
  margin?: number;
  anchors: Anchor[];
  bench: Bench;
}

export interface Finding extends Pick<GateResult, "status" | "summary" | "regressed"> {
  details?: object;
}

export interface Gate {
  name: string;
  /** Whether having nothing to evaluate holds the decision. A failure always does. */
  required: boolean;
  evaluate(input: GateInput): Finding | Promise<Finding>;
}

export interface GateOptions {
  required?: boolean;
}

export interface Tolerance extends GateOptions {
  tolerance?: number;
}

export const notEvaluated = (summary: string, details?: object): Finding => ({
  status: "not_evaluated",
  summary,
  details,
});

export const points = (share: number): string => `${share < 0 ? "" : "+"}${(share * 100).toFixed(1)} points`;

/** Every gate runs and reports, whatever the others found. */
export async function runGates(gates: Gate[], input: GateInput): Promise<GateReport> {
  const reports: GateResult[] = [];
  for (const gate of gates) {
    let finding: Finding;
    try {
      finding = await gate.evaluate(input);
    } catch (error) {
      input.bench.signal?.throwIfAborted();
      if (error instanceof OverQuota) throw error;
      finding = { status: "fail", summary: `The gate could not finish: ${messageOf(error)}` };
    }
    reports.push({ name: gate.name, required: gate.required, ...finding } as GateResult);
  }
  const goal = input.margin === undefined ? {} : ({ goal: "cheaper", margin: input.margin } as const);
  if (reports.some(({ regressed }) => regressed)) return { verdict: "regressed", ...goal, gates: reports };
  const passes = !reports.some(holds) && reports.some(({ status }) => status === "pass");
  return { verdict: passes ? "pass" : "inconclusive", ...goal, gates: reports };
}
