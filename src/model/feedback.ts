// What pages need of feedback, apart from its contract, which would bring zod into their bundle.

/** For a comment or a correction, and so for a task's input and reference, which corrections become. */
export const MAX_TEXT_LENGTH = 16_000;

/** What an evaluation said in its own terms, which may have given no score. */
export function describeEvaluation(evaluation?: { value: number | null; label: string | null }): string {
  const { label = null, value = null } = evaluation ?? {};
  return [label, value === null ? null : `value ${value}`].filter(Boolean).join(", ");
}
