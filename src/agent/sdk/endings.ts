import { asInteger, asObject, asText, isObject, type JsonObject } from "../../lib/json.ts";
import { messageOf } from "../../lib/text.ts";
import { flowOfType } from "../../model/control-flow.ts";
import { type Evidence, failed, type Outcome, ok, unknown } from "../../model/outcome.ts";
import type { Ending } from "../../model/recording/steps.ts";
import { readFields, readResult } from "../../model/result.ts";
import type { OutcomeDetails } from "./types.ts";

export const statedEnding = (outcome: Outcome, { error, exitCode }: OutcomeDetails = {}): Ending => ({
  verdict: { outcome, evidence: "stated" },
  error: error === undefined ? undefined : messageOf(error),
  exitCode: asInteger(exitCode),
});

/** A result or an error of `node:child_process`, which has no one name for the exit code. */
function processEnding(report: JsonObject): Ending | undefined {
  if (!("signal" in report && ("pid" in report || "cmd" in report))) return undefined;
  if ((asObject(report.error) ?? report).code === "ETIMEDOUT") return { verdict: failed("timed_out") };
  if (typeof report.signal === "string") return { verdict: failed("error_type"), errorType: report.signal };
  const exitCode = asInteger(report.status ?? report.code);
  return exitCode === undefined ? undefined : readFields({ exitCode });
}

/** `evidence` is what a throw means for this kind of step when the error says nothing more exact. */
export function thrownEnding(thrown: unknown, evidence: Evidence): Ending {
  const error = asObject(thrown) ?? {};
  const errorType = thrown instanceof Error ? thrown.constructor.name : undefined;
  const flow = flowOfType(asText(error.name) ?? "") ?? flowOfType(errorType ?? "");
  // Only for a tool is a throw an `error_type`, and a tool that hands off has done its work.
  if (flow) return { verdict: flow === "handed_off" && evidence === "error_type" ? ok(flow) : unknown(flow) };
  const names = [error.name, errorType, asObject(error.cause)?.name].join(" ");
  const details = { error: asText(error.message) ?? String(thrown), errorType };
  if (/Timeout/.test(names)) return { ...details, verdict: failed("timed_out") };
  if (/AbortError/.test(names)) return { verdict: unknown("aborted") };

  const ofProcess = processEnding(error) ?? readFields({ exitCode: error.exitCode, timedOut: error.timedOut });
  if (ofProcess.verdict.outcome === "failed") return { errorType, ...ofProcess, error: details.error };
  const status = asInteger(error.status ?? error.statusCode) ?? 0;
  return { ...details, verdict: failed(evidence), httpStatus: status >= 400 && status < 600 ? status : undefined };
}

export const isStream = (value: unknown): boolean =>
  isObject(value) && (Symbol.asyncIterator in value || "textStream" in value);

/** A class's getters are left alone, since one can start work or consume a body. */
export const ownFields = (value: unknown): JsonObject => ({ ...asObject(value) });

/** What a returned value says about itself. Only a `tool`'s text is judged, by the service's rules. */
export function returnedEnding(value: unknown, tool?: { name: string; given: unknown }): Ending {
  if (value instanceof Error) return thrownEnding(value, "error_flag");
  if (value instanceof Response) return { ...readFields({ status: value.status }), httpStatus: value.status };
  if (isStream(value)) return { verdict: unknown("still_running") };
  const fields = ownFields(value);
  const result = isObject(value) ? fields : value;
  return processEnding(fields) ?? (tool ? readResult(result, tool.name, tool.given) : readFields(fields));
}
