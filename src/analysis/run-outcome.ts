// Outcomes of model calls and agent runs: whether they ended with an answer.
import { failedFinish, isFinalAnswer } from "../model/finish-reason.ts";
import { failed, ok, unknown, type Verdict } from "../model/outcome.ts";
import { openRequests } from "./content/messages.ts";
import { markedVerdict, statedVerdict } from "./span-outcome.ts";
import type { Node, NodeOf } from "./steps.ts";

/** Some providers give the reason "stop" for a call that asks for tools too. */
export const endedWithAnswer = ({ step }: NodeOf<"model">): boolean =>
  isFinalAnswer(step.finishReason) && openRequests(step.outputMessages()).length === 0;

export function judgeModelCall({ span, step }: NodeOf<"model">): Verdict {
  const marked = markedVerdict(span, step) ?? statedVerdict(span);
  if (marked && marked.outcome !== "ok") return marked;
  const told = failedFinish(step.finishReason) ?? marked;
  if (told) return told;
  if (step.finishReason || step.outputTokens || step.outputMessages()?.length) return ok("answer");
  return span.status === "ok" ? ok("span_status") : unknown();
}

/** How a run ended, as far as its calls tell. */
export interface RunEnd {
  lastCall?: NodeOf<"model">;
  output?: string;
  /** It stopped to wait for a person or an outside result, and did not go on. */
  isPaused: boolean;
}

export function judgeRun({ span, step }: Node, { lastCall, output, isPaused }: RunEnd): Verdict {
  const marked = markedVerdict(span, step) ?? statedVerdict(span);
  const unfinished = failedFinish(lastCall?.step.finishReason);
  // A recorder sees an answer in any closing text, also where the model was stopped before the end.
  if (marked) return (marked.evidence === "answer" && unfinished) || marked;
  if (isPaused) return unknown("paused");
  // Hosts close a run as completed even when its last word from the model was an error.
  if (lastCall && judgeModelCall(lastCall).outcome === "failed") return unfinished ?? failed("model_error");
  if (output || lastCall?.step.hasDroppedAnswer || (step?.role === "agent" && step.hasDroppedAnswer))
    return ok("answer");
  if (step?.role === "agent" && step.relatedError) return failed("run_error");
  if (lastCall && endedWithAnswer(lastCall)) return ok("answer");
  return span.status === "ok" && step?.role === "agent" && !step.okMeansReturned ? ok("span_status") : unknown();
}
