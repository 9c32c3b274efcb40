import { asInteger, asObject, asText, type JsonObject } from "../../../lib/json.ts";
import { textOf } from "../../../model/dsh/messages.ts";
import { type Evidence, failed, ok, unknown } from "../../../model/outcome.ts";
import { ABORTED, CUT_OFF } from "../../../model/recording/endings.ts";
import type { Ending } from "../../../model/recording/steps.ts";
import { readResult } from "../../../model/result.ts";

/** These built-in tools throw on every failure, and dsh checks what they return against their schema. */
const RETURNS_ONLY_ON_SUCCESS = new Set([
  ...["read", "read_image", "write", "edit", "str_replace_editor", "glob", "grep"],
  ...["subagent", "subagent_fork", "run_code", "skill", "todo_write", "web_search"],
  ...["get_goal", "create_goal", "update_goal", "job_list"],
]);

/** How the latest model call of a turn ended. */
export interface LastModelCall {
  ending: Ending;
  /** Its text, unless it went on to call tools. */
  answer?: string;
}

function flaggedEnding({ error, content }: JsonObject): Ending {
  const { message, info } = asObject(error) ?? {};
  const code = asText(asObject(info)?.code);
  if (code?.startsWith("ABORTED")) return ABORTED;
  const verdict = failed(code === "TOOL_TIMEOUT" ? "timed_out" : "error_flag");
  return { verdict, error: asText(message) ?? textOf(content), errorType: code };
}

/** Judges a tool's result. Its `isError` is false for exit 3 and for a timeout: the truth is in `value`. */
export function toolEnding(name: string, given: unknown, result: JsonObject): Ending {
  if (result.isError === true) return flaggedEnding(result);
  const value = asObject(result.value) ?? {};
  if (value.kind === "background" || value.kind === "continuable") return { verdict: unknown("still_running") };
  if (RETURNS_ONLY_ON_SUCCESS.has(name) && result.value !== undefined) return { verdict: ok("result_shape") };
  const reading = readResult(value.structuredContent ?? value, name, given);
  const signal = value.kind === "foreground" ? asText(value.signal) : undefined;
  if (reading.verdict.evidence !== "none") return reading;
  if (signal) return { verdict: failed("error_type"), errorType: signal };
  // Text can tell of a failure only: a tool that works can print anything.
  const shown = readResult(typeof result.value === "string" ? result.value : textOf(result.content), name, given);
  return shown.verdict.outcome === "failed" ? shown : reading;
}

export function failureEnding(failure: unknown, evidence: Evidence): Ending {
  const { message, code, status } = asObject(failure) ?? {};
  return { verdict: failed(evidence), error: asText(message), errorType: asText(code), httpStatus: asInteger(status) };
}

export function turnEnding({ kind, error }: JsonObject, last: LastModelCall | undefined): Ending {
  if (kind === "completed") return { verdict: last?.answer ? ok("answer") : unknown() };
  if (kind === "error")
    return failureEnding(error, last?.ending.verdict.outcome === "failed" ? "model_error" : "run_error");
  if (kind === "blocked") return { verdict: failed("blocked") };
  return kind === "aborted" ? ABORTED : CUT_OFF;
}

/** What becomes of a call that is still open when its turn ends. */
export const unfinished = (turn: Ending): Ending => (turn === ABORTED ? ABORTED : CUT_OFF);
