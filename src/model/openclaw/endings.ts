import { asObject, asText, type JsonObject } from "../../lib/json.ts";
import { failed, isUnfinished, ok, unknown } from "../outcome.ts";
import { ABORTED } from "../recording/endings.ts";
import type { Ending } from "../recording/steps.ts";
import { readFields, readResult } from "../result.ts";
import { isScriptResult } from "./code-mode.ts";
import { lastMessage, textOf } from "./messages.ts";

export const NEVER_STARTED: Ending = { verdict: failed("never_started") };

/** Built-in tools throw on failure and state no success. These are the details they return only when they worked. */
const SUCCESS_SHAPES = new Map<string, (details: JsonObject) => boolean>([
  ["read", ({ kind }) => kind === "text" || kind === "image" || kind === "truncated"],
  ["write", ({ changed }) => typeof changed === "boolean"],
  ["edit", ({ changed }) => changed === true],
  ["apply_patch", ({ summary }) => asObject(summary) !== undefined],
  ["ls", ({ content }) => typeof content === "string"],
  ["process", ({ status }) => status === "completed"],
  ["tool_search", (details) => Array.isArray(details)],
]);

/** What a script returns is its own business, so only its status counts. */
function scriptEnding({ status, code, error }: JsonObject): Ending {
  if (status === "completed") return { verdict: ok("result_status") };
  if (status === "waiting") return { verdict: unknown("still_running") };
  if (code === "aborted") return ABORTED;
  return { verdict: failed(code === "timeout" ? "timed_out" : "result_status"), error: asText(error) };
}

/** Judges an `after_tool_call` event. Its `error` is absent for exit 3 and `isError`, and set for a cancelled call. */
export function toolEnding(event: JsonObject, wasCancelled: boolean): Ending {
  const result = asObject(event.result);
  const details = Object(result?.details) as JsonObject;
  const tool = String(event.toolName);
  const { verdict, exitCode, error: statedError } = readResult(event.result, tool, event.params);
  // The host takes the status of a fetched record for the call's.
  const isRecord = /^fail/i.test(asText(details.status) ?? "") && verdict.outcome === "unknown";
  const thrown = isRecord && !isUnfinished(verdict) ? undefined : asText(event.error);
  if (thrown && (wasCancelled || (thrown === "Aborted" && verdict.outcome !== "failed"))) return ABORTED;
  if (details.status === "approval-unavailable") return { verdict: failed("blocked") };
  if (isScriptResult(tool, details)) return scriptEnding(details);
  // A built-in's text is a file's or a program's, however it opens.
  const isSilent = !thrown && readFields({ ...details, ...result }).verdict.evidence === "none";
  if (isSilent && SUCCESS_SHAPES.get(tool)?.(details)) return { verdict: ok("result_shape") };

  if (verdict.outcome === "failed" || (thrown && verdict.evidence !== "aborted")) {
    const isFromText = verdict.evidence === "error_text";
    const flagged = verdict.evidence === "error_flag" && result ? textOf(result) : undefined;
    return {
      // A rule may overturn a verdict from text, and none the host's error.
      verdict: verdict.outcome === "failed" && !(thrown && isFromText) ? verdict : failed("error_field"),
      // For a timeout or a signal the host's message is only the word "failed".
      error: (thrown === "failed" ? undefined : thrown) ?? statedError ?? flagged,
      errorType: /^[a-z-]{1,40}$/.exec(asText(details.failureKind) ?? "")?.[0],
      exitCode,
    };
  }
  return { verdict, exitCode };
}

function modelError(message: JsonObject | undefined, errorType?: string): Ending {
  const error = asText(message?.errorMessage);
  const status = /^[45]\d\d\b/.exec(error ?? "")?.[0];
  return {
    verdict: failed("model_error"),
    error,
    errorType: status ?? errorType,
    httpStatus: Number(status) || undefined,
  };
}

/** Judges a `model_call_ended` event together with the message that the call produced, where there is one. */
export function modelEnding(outcome: unknown, failureKind: string | undefined, message?: JsonObject): Ending {
  if (failureKind === "aborted" || message?.stopReason === "aborted") return ABORTED;
  if (outcome === "error" || message?.stopReason === "error") return modelError(message, failureKind);
  return { verdict: outcome === "completed" ? ok("stated") : unknown() };
}

/** Judges an `agent_end` event. Its `success` is true after a provider error, so the last message decides. */
export function attemptEnding(event: JsonObject): Ending {
  const last = lastMessage(event.messages, "user", "assistant", "toolResult");
  const error = asText(event.error);
  if (event.success === false) {
    if (asObject(last?.__openclaw)?.beforeAgentRunBlocked) return { verdict: failed("blocked"), error };
    return error && !/\baborted\b/i.test(error) ? { verdict: failed("run_error"), error } : ABORTED;
  }
  if (last?.role !== "assistant") return { verdict: unknown() };
  if (last.stopReason === "aborted") return ABORTED;
  if (last.stopReason === "error") return modelError(last);
  return { verdict: last.stopReason !== "toolUse" && textOf(last) ? ok("answer") : unknown() };
}

/** Judges the host's last lifecycle event for a run, given how its last attempt ended. */
export function runEnding(data: JsonObject, attempt: Ending | undefined, started: boolean): Ending {
  const error = asText(data.error);
  if (data.stopReason === "timeout") return { verdict: failed("timed_out"), error };
  if (data.aborted === true || attempt?.verdict.evidence === "aborted") return ABORTED;
  if (attempt?.verdict.outcome === "failed") return attempt;
  if (data.phase === "error") return { verdict: failed(started ? "run_error" : "never_started"), error };
  return attempt ?? { verdict: data.stopReason === "stop" ? ok("answer") : unknown() };
}
