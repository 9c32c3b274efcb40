import { asInteger } from "../../../lib/json.ts";
import { ids, type ModelFacts, now, type ToolFacts } from "../../../model/recording/steps.ts";

export interface Call {
  spanId: string;
  start: number;
  /** When the last copy of its span ended. The service keeps the copy that ends later. */
  reportedEnd?: number;
}

/**
 * Span ids are our own, since diagnostics-otel exports other spans under the host's.
 * A call whose start was not seen is dated back by the duration that its end reports.
 */
export const newCall = (durationMs?: unknown): Call => ({
  spanId: ids.generateSpanId(),
  start: now() - Math.max(asInteger(durationMs) ?? 0, 0),
});

/** Where a turn's model and tool calls go. */
export interface CallSink {
  readonly wantsContent: boolean;
  emit(call: Call, facts: ModelFacts | ToolFacts, end?: number): void;
}
