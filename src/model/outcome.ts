export const OUTCOMES = ["ok", "failed", "unknown"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Every word that can stand behind an outcome, and what it means to a reader. */
export const EVIDENCE = {
  accepted_exit_code: "an operator accepts this exit code",
  stated: "the application stated it",
  still_running: "it had not finished when it was reported",
  aborted: "it was cancelled before it finished",
  paused: "it is waiting for a person or for an outside result",
  denied: "the user did not allow it, so it never ran",
  handed_off: "it handed the conversation to another agent",
  cut_off: "its end was never seen",
  span_status: "the span's status says so",
  error_type: "the span carries an error type",
  error_flag: "it is flagged as an error",
  blocked: "it was blocked and never ran",
  error_field: "the result holds an error",
  error_text: "the result is an error message",
  unclear_result: "the result may tell of a failed call or of a failed record",
  success_flag: "the result's success flag says so",
  exit_code: "the exit code says so",
  timed_out: "it timed out",
  http_status: "the HTTP status says so",
  result_status: "the result's status says so",
  result_shape: "the result has the shape that this tool returns only on success",
  rule: "an operator's rule says so",
  answer: "the run ended with an answer",
  token_limit: "the answer was cut off at the token limit",
  content_filter: "a content filter stopped the answer",
  model_error: "the model call failed",
  run_error: "the host ended the run with an error",
  never_started: "the run died before it reached a model",
  not_derived: "its spans are stored, but Spanwheel failed to read them",
  none: "nothing states success or failure",
} as const;
export type Evidence = keyof typeof EVIDENCE;

export interface Verdict {
  outcome: Outcome;
  evidence: Evidence;
}

export const ok = (evidence: Evidence): Verdict => ({ outcome: "ok", evidence });
export const failed = (evidence: Evidence): Verdict => ({ outcome: "failed", evidence });
export const unknown = (evidence: Evidence = "none"): Verdict => ({ outcome: "unknown", evidence });

export const isOutcome = (value: unknown): value is Outcome => OUTCOMES.includes(value as Outcome);
export const isEvidence = (value: unknown): value is Evidence =>
  typeof value === "string" && Object.hasOwn(EVIDENCE, value);

/** An unfinished call stays unknown whatever else is said about it: no rule can settle it. */
export const isUnfinished = ({ evidence }: Verdict): boolean =>
  ["still_running", "paused", "aborted", "cut_off", "denied"].includes(evidence);
