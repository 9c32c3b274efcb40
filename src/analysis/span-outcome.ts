// What any span says about its own end, whatever its dialect.

import { asText } from "../lib/json.ts";
import { OTEL, SPANWHEEL } from "../model/attributes.ts";
import { type Flow, flowOfMessage, flowOfType } from "../model/control-flow.ts";
import { failed, isEvidence, isOutcome, isUnfinished, ok, unknown, type Verdict } from "../model/outcome.ts";
import type { Span, SpanEvent } from "../otlp/span.ts";
import type { Step } from "./steps.ts";

const exceptionOf = ({ events }: Span): SpanEvent | undefined => events.findLast(({ name }) => name === "exception");

export function statedVerdict({ attributes }: Span): Verdict | undefined {
  const outcome = attributes.get(SPANWHEEL.outcome);
  if (!isOutcome(outcome)) return undefined;
  const evidence = attributes.get(SPANWHEEL.evidence);
  return { outcome, evidence: isEvidence(evidence) ? evidence : outcome === "unknown" ? "none" : "stated" };
}

/** The pause, hand-off or cancellation that a span records as an error. */
export function flowOf(span: Span, step?: Step): Flow | undefined {
  const { attributes } = span;
  const stated = attributes.get(SPANWHEEL.evidence);
  if (stated === "paused" || stated === "handed_off") return stated;
  if (step?.flagged?.evidence === "paused") return "paused";
  const exception = exceptionOf(span)?.attributes;
  // OpenInference records a pause as an exception under status OK.
  if (flowOfType(asText(exception?.get("exception.type")) ?? "") === "paused") return "paused";
  if (span.status !== "error" && !attributes.has(OTEL.errorType) && step?.flagged?.outcome !== "failed")
    return undefined;
  const types = [exception?.get("exception.type"), attributes.get(OTEL.errorType)];
  const messages = [span.statusMessage, exception?.get("exception.message"), step?.error];
  return (
    types.map((type) => flowOfType(asText(type) ?? "")).find(Boolean) ??
    messages.map((message) => flowOfMessage(asText(message) ?? "")).find(Boolean)
  );
}

/** Rows two to four of the outcome table: stated, unfinished, marked as an error. */
export function markedVerdict(span: Span, step: Step | undefined, ofResult?: Verdict): Verdict | undefined {
  const stated = statedVerdict(span);
  if (stated && stated.outcome !== "unknown") return stated;
  if (step?.flagged?.evidence === "denied" || step?.flagged?.evidence === "blocked") return step.flagged;
  const flow = flowOf(span, step);
  if (flow) return flow === "handed_off" && step?.role === "tool" ? ok(flow) : unknown(flow);
  const unfinished = [stated, step?.flagged, ofResult].find((verdict) => verdict && isUnfinished(verdict));
  if (unfinished) return unfinished;
  if (span.endNs === 0n) return unknown("cut_off");
  if (span.status === "error") return failed("span_status");
  if (asText(span.attributes.get(OTEL.errorType))) return failed("error_type");
  return step?.flagged?.outcome === "failed" ? step.flagged : undefined;
}

export const hasFailed = ({ span, step }: { span: Span; step?: Step }): boolean =>
  markedVerdict(span, step)?.outcome === "failed";

/** LangChain appends a blank line and the stack trace to an error's message. */
const withoutStack = (message: string | undefined): string | undefined =>
  message?.includes("\n    at ") ? message.split("\n\n", 1)[0] : message;

export function errorMessageOf(span: Span, step: Step | undefined): string | undefined {
  const exception = exceptionOf(span);
  return (
    step?.error ??
    withoutStack(asText(exception?.attributes.get("exception.message")) ?? asText(span.statusMessage)) ??
    asText(span.attributes.get("error.message"))
  );
}

/** The SDK marks its spans, since it may share its resource with the application. */
export const isFromRecorder = ({ attributes, resource }: Span): boolean =>
  resource.attributes.has(SPANWHEEL.recorder) || attributes.has(SPANWHEEL.recorder);

export const errorTypeOf = (span: Span): string | undefined => asText(span.attributes.get(OTEL.errorType));
