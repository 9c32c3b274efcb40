// What a tool's result says about how the call ended. The service, the recorders and the SDK all judge by this.

import { asInteger, asObject, asText, isObject, type JsonObject, parseEmbedded } from "../lib/json.ts";
import { isErrorText } from "./error-text.ts";
import { failed, ok, unknown, type Verdict } from "./outcome.ts";
import { recordVerdict } from "./record.ts";
import { isFileReader, namesLogs, printsFiles } from "./tool-names.ts";

export interface ResultReading {
  verdict: Verdict;
  exitCode?: number;
  error?: string;
}

const SILENT: ResultReading = { verdict: unknown() };
const PENDING_STATUSES = new Set(["running", "accepted", "approval-pending"]);
const FAILED_STATUSES = new Set(["error", "failed", "failure"]);
const OK_STATUSES = new Set(["ok", "success", "succeeded"]);
const OPENS_WITH_EXIT_CODE = /^\s*exit code:? (-?\d{1,3})\s*?(?:\n|$)/i;
/** OpenClaw closes the output of its shell with the first form, and that of a polled process with the second. */
const ENDS_WITH_EXIT_CODE =
  /(?:^|\n)(?:\(Command exited with code (-?\d{1,3})\)|Process exited with code (-?\d{1,3})\.)\s*$/;
const STATES_EXIT_ZERO = /^[ [(]{0,4}(?:(?:command|process) exited with|exit|return)[ _]?(?:code|status)[:=]? ?0\b/im;

/** The message of an error in any of its usual shapes; undefined for an empty one. */
export function errorText(error: unknown): string | undefined {
  if (typeof error === "string") return asText(error.trim());
  if (typeof error !== "object" || error === null || Object.keys(error).length === 0) return undefined;
  const first = asObject(Array.isArray(error) ? error[0] : error) ?? { message: (error as unknown[])[0] };
  return messageIn(first) ?? asText(asObject(first.error)?.message ?? first.error) ?? JSON.stringify(error);
}

const messageIn = (body: JsonObject): string | undefined =>
  [body.message, body.msg, body.error_description, body.detail, body.reason, body.title].map(asText).find(Boolean);

function httpStatusOf(result: JsonObject): number | undefined {
  const status = asInteger(result.status_code ?? result.statusCode ?? result.http_status ?? result.status);
  return status !== undefined && status >= 100 && status <= 599 ? status : undefined;
}

function judge(result: JsonObject, exitCode: number | undefined, hasError: boolean): Verdict {
  const status = asText(result.status)?.toLowerCase() ?? "";
  const httpStatus = httpStatusOf(result) ?? 0;
  const flags = [result.success, result.ok];

  if (result.aborted === true || status === "aborted") return unknown("aborted");
  if (status === "blocked") return failed("blocked");
  if (result.timedOut === true || result.timed_out === true) return failed("timed_out");
  if (exitCode !== undefined && exitCode !== 0) return failed("exit_code");
  if (result.isError === true || result.is_error === true) return failed("error_flag");
  if (httpStatus >= 400) return failed("http_status");
  if (hasError) return failed("error_field");
  if (flags.includes(false)) return failed("success_flag");
  if (FAILED_STATUSES.has(status)) return failed("result_status");
  if (PENDING_STATUSES.has(status) || httpStatus === 202) return unknown("still_running");

  if (exitCode === 0) return ok("exit_code");
  if (flags.includes(true)) return ok("success_flag");
  if (OK_STATUSES.has(status)) return ok("result_status");
  if (httpStatus >= 200 && httpStatus < 300) return ok("http_status");
  return unknown();
}

/** GraphQL and JSON:API fail with a list of errors and no data. Beside other fields, such a list is a finding. */
const listedErrors = ({ errors, data, extensions: _, ...others }: JsonObject): unknown =>
  !data && Object.keys(others).length === 0 ? errors : undefined;

/** Reads only the fields of a result, for what is no tool's: the text in a model's reply is an answer. */
export function readFields(fields: JsonObject): ResultReading {
  const exitCode = asInteger(fields.exitCode ?? fields.exit_code ?? fields.returncode);
  const error = errorText(fields.error) ?? errorText(listedErrors(fields));
  const verdict = judge(fields, exitCode, error !== undefined || fields.error === true);
  if (verdict.outcome !== "failed" || verdict.evidence === "exit_code") return { verdict, exitCode, error };
  const message = error ?? asText(fields.error_message ?? fields.errorMessage) ?? messageIn(fields);
  const status = verdict.evidence === "http_status" ? `HTTP ${httpStatusOf(fields)}` : undefined;
  return { verdict, exitCode, error: error ?? (status && message ? `${status}: ${message}` : (status ?? message)) };
}

/** A file's text can open in any way. A one-line error that names the tool or the path asked for is the reader's own. */
function isReadersOwn(text: string, tool: string, given: unknown): boolean {
  const asked = (isObject(given) ? Object.values(given) : [given]).flatMap((value) => asText(value) ?? []);
  const [line = "", ...more] = text.slice(0, 2000).trim().split("\n");
  const isAboutCall = /\btool\b/.test(line) && (line.includes(tool) || line.includes("the tool"));
  return isAboutCall || (more.length === 0 && asked.some((path) => path.length > 3 && line.includes(path)));
}

/** A log's lines carry their level in capitals, or come several at a time. */
const isLog = (text: string): boolean => /^\W*(?:ERROR|FATAL)\b/.test(text) || text.trim().includes("\n");

function exitCodeIn(text: string, tool: string): number | undefined {
  if (isFileReader(tool)) return undefined;
  const [, ofCommand, ofProcess] = (!namesLogs(tool) && ENDS_WITH_EXIT_CODE.exec(text.slice(-64))) || [];
  return asInteger(OPENS_WITH_EXIT_CODE.exec(text)?.[1] ?? ofCommand ?? (tool === "process" ? ofProcess : undefined));
}

function readText(text: string, tool: string, given: unknown): ResultReading {
  const exitCode = exitCodeIn(text, tool);
  if (exitCode !== undefined) return readFields({ exitCode });
  if (!isErrorText(text) || STATES_EXIT_ZERO.test(text)) return SILENT;
  const isContent = isFileReader(tool) || printsFiles(given) || (namesLogs(tool) && isLog(text));
  return isContent && !isReadersOwn(text, tool, given) ? SILENT : { verdict: failed("error_text"), error: text.trim() };
}

/** Whether a result is a tool protocol's own wrapping (MCP, OpenClaw) around what the tool returned. */
export const isEnvelope = (result: unknown): result is JsonObject => isObject(result) && Array.isArray(result.content);

const textBlock = (block: unknown): string | undefined =>
  isObject(block) && block.type === "text" ? asText(block.text) : undefined;

/** The protocol's own fields speak first, then the structured content, then the text that the model is shown. */
function readEnvelope(envelope: JsonObject, tool: string, given: unknown): ResultReading {
  const own = readFields({ ...asObject(envelope.details), ...envelope });
  const text = textBlock((envelope.content as unknown[])[0]);
  if (own.verdict.evidence === "error_flag") return { ...own, error: own.error ?? text };
  // OpenClaw's tools hand over what they fetched as the details. Its own word for a failed call is "error".
  const details = asObject(envelope.details);
  const ofRecord = details && /^fail/i.test(asText(details.status) ?? "") && recordVerdict(details, tool);
  if (ofRecord && ["result_status", "error_field"].includes(own.verdict.evidence)) return { verdict: ofRecord };
  if (own.verdict.evidence !== "none") return own;
  const structured = readResult(envelope.structuredContent ?? envelope.structured_content, tool, given);
  return structured.verdict.evidence === "none" ? readResult(parseEmbedded(text), tool, given) : structured;
}

/** Google ADK, FastMCP and others put what is not an object under one key. */
function unwrapped(result: unknown): unknown {
  if (Array.isArray(result)) return result.length === 1 ? parseEmbedded(textBlock(result[0])) : undefined;
  const inner = isObject(result) ? (result.result ?? result.output) : undefined;
  const isWrapped = (typeof inner === "string" || isEnvelope(inner)) && Object.keys(result as object).length === 1;
  return isWrapped ? parseEmbedded(inner) : result;
}

/** Reads the top level of a result. `tool` and the arguments that it was `given` tell a verdict from fetched content. */
export function readResult(returned: unknown, tool = "", given?: unknown): ResultReading {
  const result = unwrapped(returned);
  if (typeof result === "string") return readText(result, tool, given);
  if (isEnvelope(result)) return readEnvelope(result, tool, given);
  if (!isObject(result) || isFileReader(tool)) return SILENT;
  const reading = readFields(result);
  const ofRecord = reading.verdict.outcome === "ok" ? undefined : recordVerdict(result, tool);
  return ofRecord ? { verdict: ofRecord } : reading;
}
