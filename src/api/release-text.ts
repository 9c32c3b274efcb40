// What stands between a candidate and its approval, in the words that the API, the commands and the pages share.
import type { Withdrawal } from "./lessons.ts";
import type { Concern } from "./releases.ts";
import type { Attack, GateReport, GateResult, HoldoutSummary, ReleaseVerdict } from "./verdicts.ts";

const LISTED_WITHDRAWALS = 10;
const LIKELY = 0.8;
const CONCERNS: Record<Concern, string> = {
  unevaluated: "no campaign has measured it",
  inconclusive: "its campaign could not show that it is better",
  outdated_verdict: "it was measured against another release than the one now active",
  stale_baseline: "the agent's own prompt has changed since it was proposed",
};

/** Whether this gate keeps the candidate from passing. */
export const holds = ({ status, required }: GateResult): boolean =>
  status === "fail" || (status === "not_evaluated" && required);

export const attacksIn = (gates: GateResult[]): Attack[] => gates.flatMap(({ details }) => details?.attacks ?? []);

export function describeMargin(margin: number): string {
  const points = Number((margin * 100).toFixed(1));
  return `${points} ${points === 1 ? "point" : "points"}`;
}

/** A pass for being cheaper is never called just a pass. */
export const verdictLabel = ({ verdict, margin }: Omit<GateReport, "gates">): string =>
  verdict === "pass" && margin !== undefined ? `no worse (within ${describeMargin(margin)}), and cheaper` : verdict;

/** What such a pass leaves open, for whoever is about to approve it. */
export const marginWarning = (report: Omit<GateReport, "gates"> | null): string | null =>
  report?.verdict === "pass" && report.margin !== undefined
    ? `It was not shown to be better: it costs less, and may score up to ${describeMargin(report.margin)} lower.`
    : null;

/** What a holdout can show of a cheaper candidate. It follows "the holdout". */
export function describeNoWorse(units: number, reach: NonNullable<HoldoutSummary["no_worse"]>): string {
  const claim = `that a candidate is no worse, within ${describeMargin(reach.margin)}`;
  if (units < reach.units_needed) return `cannot show ${claim}: that takes at least ${reach.units_needed}`;
  const odds = `an equal one passes about ${Math.round(reach.chance * 100)}% of the time, if the arms disagree on a tenth of the tasks`;
  return `${reach.chance < LIKELY ? "may be too small to" : "can"} show ${claim}: ${odds}`;
}

/** A candidate that is better on the holdout can still be held by another gate, which is then the reason. */
export function describeConcern(concern: Concern, verdict: ReleaseVerdict | null): string {
  const reasons = (verdict?.evidence.gates ?? []).filter(holds).map(({ name, status }) => {
    if (status !== "fail") return `the required ${name} gate could not be evaluated`;
    if (name !== "held_out") return `it failed the ${name} gate`;
    return verdict?.margin === undefined
      ? CONCERNS.inconclusive
      : `its campaign could not show that it is no worse, within ${describeMargin(verdict.margin)}`;
  });
  return (concern === "inconclusive" && reasons.join(", and ")) || CONCERNS[concern];
}

export function describeWithdrawn(withdrawn: Withdrawal[]): string {
  const listed = withdrawn.slice(0, LISTED_WITHDRAWALS).map(({ id, how }) => `${id} was ${how}`);
  const more = withdrawn.length > listed.length ? `, and ${withdrawn.length - listed.length} more` : "";
  return `this candidate cannot be approved, since it adds a lesson that is no longer proposed (${listed.join(", ")}${more}); reject it, and propose the lessons as they are now`;
}

export const OVERTAKEN = "the active release has changed since this was proposed, and this replaces it whole";

export const NEEDS_SECOND_PERSON =
  "this project requires a second person: you proposed this release, or started the work or made the key that did, so another admin must activate it";
