import { asInteger, asObject, asText, isObject, type JsonObject } from "./json.ts";
import { failed, ok, unknown, type Verdict } from "./outcome.ts";

/** What a structured result says about itself. */
export interface ResultReading {
  verdict: Verdict;
  exitCode?: number;
  error?: string;
}

const PENDING_STATUSES = new Set(["running", "accepted", "approval-pending"]);
const FAILED_STATUSES = new Set(["error", "failed", "failure"]);
const OK_STATUSES = new Set(["ok", "success", "succeeded"]);

function errorText(error: unknown): string | undefined {
  if (typeof error === "string") return asText(error.trim());
  if (error === true) return "error";
  if (typeof error !== "object" || error === null || Object.keys(error).length === 0) return undefined;
  return asText(asObject(error)?.message) ?? JSON.stringify(error);
}

function httpStatusOf(result: JsonObject): number | undefined {
  const status = asInteger(result.status_code ?? result.statusCode ?? result.http_status ?? result.status);
  return status !== undefined && status >= 100 && status <= 599 ? status : undefined;
}

function judge(result: JsonObject, exitCode: number | undefined, error: string | undefined): Verdict {
  const status = asText(result.status)?.toLowerCase() ?? "";
  const httpStatus = httpStatusOf(result) ?? 0;
  const flags = [result.success, result.ok];

  if (result.aborted === true || status === "aborted") return unknown("aborted");
  if (status === "blocked") return failed("blocked");
  if (result.timedOut === true || result.timed_out === true) return failed("timed_out");
  if (exitCode !== undefined && exitCode !== 0) return failed("exit_code");
  if (result.isError === true || result.is_error === true) return failed("error_flag");
  if (httpStatus >= 400) return failed("http_status");
  if (error !== undefined) return failed("error_field");
  if (flags.includes(false)) return failed("success_flag");
  if (FAILED_STATUSES.has(status)) return failed("result_status");
  if (PENDING_STATUSES.has(status) || httpStatus === 202) return unknown("still_running");

  if (exitCode === 0) return ok("exit_code");
  if (flags.includes(true)) return ok("success_flag");
  if (OK_STATUSES.has(status)) return ok("result_status");
  if (httpStatus >= 200 && httpStatus < 300) return ok("http_status");
  return unknown();
}

/** Whether a result is a tool protocol's own wrapping (MCP, OpenClaw) around what the tool returned. */
export const isEnvelope = (result: unknown): result is JsonObject => isObject(result) && Array.isArray(result.content);

const FILE_READER =
  /^(read|cat|view)$|(^|[^a-z])(read|cat|view|open|load|get)[_-]?(text[_-]?)?files?([_-]?contents?)?$|(^|[^a-z])file[_-]?read(er)?$/i;

/** What a file reader returns is the file, however much it looks like a verdict, unless a protocol wraps it. */
export const isFileContent = (tool: string, result: unknown): boolean => FILE_READER.test(tool) && !isEnvelope(result);

/** Reads the top level of a result, which for an envelope includes its `details`. Prose is never read. */
export function readResult(result: unknown): ResultReading {
  if (!isObject(result)) return { verdict: unknown() };
  const top = isEnvelope(result) ? { ...asObject(result.details), ...result } : result;
  const exitCode = asInteger(top.exitCode ?? top.exit_code ?? top.returncode);
  const error = errorText(top.error);
  const verdict = judge(top, exitCode, error);
  const isHttpError = verdict.evidence === "http_status" && verdict.outcome === "failed";
  return { verdict, exitCode, error: error ?? (isHttpError ? `HTTP ${httpStatusOf(top)}` : undefined) };
}
