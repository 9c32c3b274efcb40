// What a cycle says of its holdout and its verdict.
import type { Arms } from "../../../api/cycles.ts";
import { describeNoWorse, holds, marginWarning, verdictLabel } from "../../../api/release-text.ts";
import type { GateReport, HoldoutSummary } from "../../../api/verdicts.ts";
import { changesIn } from "./changes.ts";

function reachOf({ units, detectable_gain, no_worse }: HoldoutSummary): string {
  if (no_worse) return describeNoWorse(units, no_worse);
  if (detectable_gain === null) return "cannot show any gain";
  return `can detect a gain of about ${Math.round(detectable_gain * 100)} points`;
}

export function describeHoldout(holdout: HoldoutSummary): string {
  const { units, attempt } = holdout;
  return `A holdout of ${units} independent ${units === 1 ? "task" : "tasks"}, on its candidate number ${attempt}, ${reachOf(holdout)}.`;
}

export const describeShortage = (holdout: HoldoutSummary): string =>
  `${describeHoldout(holdout)} Add holdout tasks${holdout.no_worse ? ", or have an operator widen no_worse_margin" : ""}.`;

export function describeReport(report: GateReport, arms: Arms): string {
  const [{ verdict, gates }, { summary: changes }, warning] = [report, changesIn(arms), marginWarning(report)];
  if (warning) return `The candidate is ${verdictLabel(report)}. ${warning} ${changes}`;
  if (verdict === "pass") return `The candidate passed. ${gates[0]?.summary} ${changes}`;
  const reasons = gates.filter(holds).map(({ name, summary }) => `${name}: ${summary}`);
  return `The candidate ${verdict === "regressed" ? "regressed" : "was held"}. ${reasons.join(" ")} ${changes}`;
}
