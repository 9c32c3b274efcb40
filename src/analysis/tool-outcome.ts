import type { RuleDefinition } from "../api/rules.ts";
import { asInteger, asObject, asText } from "../lib/json.ts";
import { OTEL, SPANWHEEL } from "../model/attributes.ts";
import { isDoubtfulText } from "../model/error-text.ts";
import { failed, isUnfinished, ok, unknown, type Verdict } from "../model/outcome.ts";
import { isEnvelope, type ResultReading, readResult } from "../model/result.ts";
import { isFileReader, programIn } from "../model/tool-names.ts";
import type { Span } from "../otlp/span.ts";
import type { ResultFacts } from "./content/result-facts.ts";
import { readBlocks } from "./content/values.ts";
import { acceptsExitCode, ignoresErrorText, ruledVerdict } from "./rules.ts";
import { errorMessageOf, errorTypeOf, isFromRecorder, markedVerdict, statedVerdict } from "./span-outcome.ts";
import type { ToolStep } from "./steps.ts";

export interface ToolJudgement extends Verdict {
  exitCode?: number;
  error?: string;
}

const SILENT: ResultReading = { verdict: unknown() };

/** A recorder judged the live result; judging its captured copy would make outcomes depend on the content setting. */
const isJudgedByRecorder = (span: Span): boolean => isFromRecorder(span) && span.attributes.has(SPANWHEEL.outcome);

export const programOf = (step: ToolStep): string | undefined => step.program ?? programIn(step.arguments);

const looksFailed = (result: unknown, tool: string): boolean =>
  readResult(result, tool).verdict.outcome === "failed" || /^error\b/.test(asText(asObject(result)?.type) ?? "");

/** A list of nothing but errors is how some tools fail, and what a search of a log returns. */
function isDoubtful(result: unknown, tool: string): boolean {
  if (typeof result === "string") return isDoubtfulText(result);
  if (!Array.isArray(result)) return looksFailed(result, tool);
  return result.length > 0 && result.every((item) => looksFailed(item, tool));
}

function holdsDoubt({ name, result }: ToolStep): boolean {
  // Under such a library an error that a file reader returned cannot be told from a file that holds one.
  const tool = isFileReader(name) ? "" : name;
  return isDoubtful(result, tool) || isDoubtful(readBlocks(isEnvelope(result) ? result.content : result), tool);
}

function statusVerdict(span: Span, step: ToolStep): Verdict {
  if (span.status !== "ok") return statedVerdict(span) ?? unknown();
  if (!step.okMeansReturned) return ok("span_status");
  const { result, resultFacts } = step;
  const isClean = resultFacts ? !resultFacts.doubtful : result !== undefined && !holdsDoubt(step);
  return isClean ? ok("span_status") : unknown();
}

/** An application passes a thrown error to the model as text, so without a span only structure shows a return. */
const rulesThatCanTell = (step: ToolStep, rules: RuleDefinition[]): RuleDefinition[] =>
  step.isRecovered && typeof step.result !== "object" && !step.resultFacts?.structured
    ? rules.filter(({ type }) => type !== "returned")
    : rules;

/** The outcome table of docs/outcomes.md, top to bottom. */
function decide(span: Span, step: ToolStep, rules: RuleDefinition[], ofResult: Verdict, exitCode?: number): Verdict {
  const wasInterrupted = [ofResult, statedVerdict(span)].some(
    (verdict) => verdict && (isUnfinished(verdict) || verdict.evidence === "timed_out"),
  );
  if (
    exitCode &&
    rules.length > 0 &&
    !wasInterrupted &&
    acceptsExitCode(rules, exitCode, asText(span.attributes.get(OTEL.executable)) ?? programOf(step))
  ) {
    return ok("accepted_exit_code");
  }
  const marked = markedVerdict(span, step, ofResult);
  if (marked && marked.evidence !== "error_text") return marked;
  const isErrorText = (marked ?? ofResult).evidence === "error_text";
  if (ofResult.outcome === "failed" && !isErrorText) return ofResult;
  if (exitCode) return failed("exit_code");
  if ((asInteger(span.attributes.get(OTEL.httpStatus)) ?? 0) >= 400) return failed("http_status");
  if (isErrorText && exitCode === undefined && !ignoresErrorText(rules)) return failed("error_text");
  if (step.resultFacts?.ruled) return { outcome: step.resultFacts.ruled, evidence: "rule" };
  const ruled = ruledVerdict(rulesThatCanTell(step, rules), step.result);
  if (ruled) return ruled;
  if (ofResult.outcome === "ok" || ofResult.evidence === "unclear_result") return ofResult;
  if (step.flagged?.outcome === "ok") return step.flagged;
  if (exitCode === 0) return ok("exit_code");
  if (!isErrorText) return statusVerdict(span, step);
  return span.status === "ok" ? ok("span_status") : unknown();
}

function readingOf({ name, arguments: given, result, resultFacts }: ToolStep): ResultReading {
  if (!resultFacts) return readResult(result, name, given);
  const { outcome, evidence, exit_code } = resultFacts;
  return { verdict: { outcome, evidence }, exitCode: exit_code };
}

/** All that `judgeTool` reads in a result, so that the result itself can be dropped. */
export function factsOfResult(step: ToolStep, rules: RuleDefinition[]): ResultFacts | undefined {
  const { result, resultFacts } = step;
  if (result === undefined) return resultFacts;
  const { verdict, exitCode } = readingOf(step);
  const onFields = rules.filter(({ type }) => type === "field");
  return {
    ...verdict,
    exit_code: exitCode,
    structured: typeof result === "object" || undefined,
    doubtful: holdsDoubt(step) || undefined,
    ruled: ruledVerdict(onFields, result)?.outcome,
  };
}

/** `rules` are those that apply to this tool. */
export function judgeTool(span: Span, step: ToolStep, rules: RuleDefinition[]): ToolJudgement {
  const reading = isJudgedByRecorder(span) ? SILENT : readingOf(step);
  const exitCode = asInteger(span.attributes.get(OTEL.exitCode)) ?? reading.exitCode ?? step.exitCode;
  const { outcome, evidence } = decide(span, step, rules, reading.verdict, exitCode);
  if (outcome !== "failed") return { outcome, evidence, exitCode };
  const ofExitCode = exitCode ? `exit code ${exitCode}` : undefined;
  return {
    outcome,
    evidence,
    exitCode,
    error: errorMessageOf(span, step) ?? reading.error ?? ofExitCode ?? asText(step.result) ?? errorTypeOf(span),
  };
}
