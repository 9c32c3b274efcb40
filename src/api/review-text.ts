// Wording that the review pages and commands share.
import { LEASE_MINUTES } from "../model/review.ts";
import type { Agreement, Assignment, JudgeAgreement, ReviewQueue } from "./review.ts";

const turns = (count: number): string => `${count} turn${count === 1 ? "" : "s"}`;

export const describeProgress = (queue: ReviewQueue): string =>
  `${queue.good + queue.bad} of ${turns(queue.turns)} labelled: ${queue.good} good, ${queue.bad} bad.`;

/** For a reviewer who got no turn. */
export function describeEnd({ queue, skipped }: Assignment): string {
  if (queue.good + queue.bad === queue.turns) return "Every turn has a label.";
  const held = `Other reviewers hold ${turns(queue.held)}. One that they leave comes back within ${LEASE_MINUTES} minutes.`;
  return [skipped > 0 && `You skipped ${turns(skipped)}.`, queue.held > 0 && held].filter(Boolean).join(" ");
}

export const describeKappa = ({ value, low, high }: NonNullable<JudgeAgreement["kappa"]>): string =>
  `${value.toFixed(2)} (95% interval ${low.toFixed(2)} to ${high.toFixed(2)})`;

export function describeScored({ labelled, unscored, waiting, failed }: Agreement): string {
  if (labelled === 0) return "No turn has a reviewer's label yet.";
  return [
    `Reviewers labelled ${turns(labelled)}, and a judge has scored ${labelled - unscored}.`,
    waiting > 0 && `The service has yet to ask it about ${waiting}.`,
    failed > 0 && `It gave no score for ${failed}; the service's log says why.`,
  ]
    .filter(Boolean)
    .join(" ");
}
