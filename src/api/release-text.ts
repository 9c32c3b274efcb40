// What stands between a candidate and its approval, in the words that the API, the commands and the pages share.
import type { Withdrawal } from "./lessons.ts";
import type { Concern } from "./releases.ts";
import type { Attack, GateResult, ReleaseVerdict } from "./verdicts.ts";

const LISTED_WITHDRAWALS = 10;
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

/** A candidate that is better on the holdout can still be held by another gate, which is then the reason. */
export function describeConcern(concern: Concern, verdict: ReleaseVerdict | null): string {
  const reasons = (verdict?.evidence.gates ?? []).filter(holds).map(({ name, status }) => {
    if (status !== "fail") return `the required ${name} gate could not be evaluated`;
    return name === "held_out" ? CONCERNS.inconclusive : `it failed the ${name} gate`;
  });
  return (concern === "inconclusive" && reasons.join(", and ")) || CONCERNS[concern];
}

export function describeWithdrawn(withdrawn: Withdrawal[]): string {
  const listed = withdrawn.slice(0, LISTED_WITHDRAWALS).map(({ id, how }) => `${id} was ${how}`);
  const more = withdrawn.length > listed.length ? `, and ${withdrawn.length - listed.length} more` : "";
  return `this candidate cannot be approved, since it adds a lesson that is no longer proposed (${listed.join(", ")}${more}); reject it, and propose the lessons as they are now`;
}

export const OVERTAKEN = "the active release has changed since this was proposed, and this replaces it whole";
