import type { Step } from "../../api/turn-steps.ts";
import type { Trajectory } from "../../api/turns.ts";
import { asDisplayText } from "../lib/format.ts";

const INCOMPLETE_POLL_MS = 5000;

/** A turn that is still running sends its top span last. */
export const pollWhileIncomplete = (turn: Trajectory | undefined): number | false =>
  turn?.complete === false && INCOMPLETE_POLL_MS;

export function searchTextOf(step: Step): string {
  const content =
    step.role === "tool" ? [step.arguments, step.result] : [step.role === "agent" ? step.input : null, step.output];
  return [step.title, step.error, ...content].map((value) => asDisplayText(value ?? "")).join("\n");
}

export const hasWords = (text: string, words: string): boolean => {
  const lowered = text.toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lowered.includes(word));
};
