import { asInteger, asObject, asText, type JsonObject, parseEmbedded } from "../../../../lib/json.ts";
import { type Evidence, failed, isOutcome, ok, unknown } from "../../../../model/outcome.ts";
import { snapshot } from "../../../../model/recording/content.ts";
import type { Ending, ToolFacts } from "../../../../model/recording/steps.ts";
import { readResult } from "../../../../model/result.ts";
import type { JsonLine } from "../lines.ts";

export interface CapturedCall {
  facts: ToolFacts;
  line: number;
  latency: number;
  agentName?: string;
}

/** For these, its OpenClaw and DeepSeek Harness recorders write "ok" whenever the host named no error. */
const OK_ON_SILENCE = /^(read|write|edit|grep|ls|find|read_image|str_replace_editor|todo_write)$/;
const SHELL = /^(exec|bash|pwsh)$/;
const UNFINISHED = new Map<unknown, Evidence>([
  ["StillRunning", "still_running"],
  ["Aborted", "aborted"],
]);
const MAX_LATENCY_MS = 7 * 24 * 3_600_000;

function failure(record: JsonObject, httpStatus: number | undefined): Ending {
  const [error, errorClass = ""] = [asText(record.error), asText(record.error_class)];
  const exitCode = asInteger(/^ExitStatus:(.*)/.exec(errorClass)?.[1]);
  // OpenClaw's word for a cancelled call, which the capture files under errors.
  if (error === "Aborted") return { verdict: unknown("aborted") };
  if (exitCode) return { verdict: failed("exit_code"), error, exitCode };
  if (errorClass === "TimedOut") return { verdict: failed("timed_out"), error };
  const verdict = failed((httpStatus ?? 0) >= 400 ? "http_status" : "stated");
  // The class is stored with content off too, so prose does not pass as one.
  return { verdict, error, errorType: /^[\w.:-]{1,64}$/.exec(errorClass)?.[0], httpStatus };
}

function endingOf(record: JsonObject, name: string, output: unknown): Ending {
  const httpStatus = asInteger(record.status_code);
  if (record.outcome === "failed") return failure(record, httpStatus);
  const unfinished = UNFINISHED.get(record.error_class);
  if (unfinished) return { verdict: unknown(unfinished) };
  // Its LangChain adapter writes "ok" for whatever did not throw. For a shell, that word means exit code 0.
  const reading = readResult(output, name, record.arguments);
  const exitedWithZero = record.outcome === "ok" && SHELL.test(name) && typeof output === "string";
  if (reading.verdict.outcome === "failed" && !exitedWithZero) return reading;
  if (record.outcome === "unknown") return { verdict: unknown() };
  const isSilence = OK_ON_SILENCE.test(name) && output === undefined && httpStatus === undefined;
  return { verdict: isSilence ? unknown() : ok("stated"), httpStatus };
}

/** One line of `tool_calls.jsonl`, unless it lacks what every call has. */
export function readCall({ value: record, line }: JsonLine): CapturedCall | undefined {
  const name = asText(record.name);
  if (!name || !isOutcome(record.outcome)) return undefined;
  const output = parseEmbedded(record.output ?? undefined);
  const latency = Number(typeof record.latency_ms === "object" ? 0 : record.latency_ms);
  return {
    facts: {
      type: "tool",
      name,
      ending: endingOf(record, name, output),
      callId: asText(record.tool_call_id),
      command: SHELL.test(name) ? asText(asObject(record.arguments)?.command) : undefined,
      arguments: snapshot(record.arguments),
      result: snapshot(output),
    },
    line,
    latency: latency > 0 && latency <= MAX_LATENCY_MS ? latency : 0,
    agentName: asText(record.agent_name),
  };
}
