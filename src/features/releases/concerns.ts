// What stands between a candidate and its approval, in the words that the API, the commands and the pages share.
import type { GateReport } from "../loop/gates/gate.ts";
import type { Withdrawal } from "../memory/sets.ts";
import { CONCERNS, type Concern, type ReleaseVerdict } from "./release.ts";

const LISTED_WITHDRAWALS = 10;

/** A candidate that is better on the holdout can still be held by another gate, which is then the reason. */
export function describeConcern(concern: Concern, verdict: ReleaseVerdict | null): string {
  const { gates = [] } = (verdict?.evidence ?? {}) as Partial<GateReport>;
  const reasons = gates.flatMap(({ name, status, required }) => {
    if (status === "fail") return name === "held_out" ? CONCERNS.inconclusive : `it failed the ${name} gate`;
    return status === "not_evaluated" && required ? `the required ${name} gate could not be evaluated` : [];
  });
  return (concern === "inconclusive" && reasons.join(", and ")) || CONCERNS[concern];
}

export function describeWithdrawn(withdrawn: Withdrawal[]): string {
  const listed = withdrawn.slice(0, LISTED_WITHDRAWALS).map(({ id, how }) => `${id} was ${how}`);
  const more = withdrawn.length > listed.length ? `, and ${withdrawn.length - listed.length} more` : "";
  return `this candidate cannot be approved, since it adds a lesson that is no longer proposed (${listed.join(", ")}${more}); reject it, and propose the lessons as they are now`;
}

export const OVERTAKEN = "the active release has changed since this was proposed, and this replaces it whole";
