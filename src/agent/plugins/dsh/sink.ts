import type { Snapshot } from "../../../model/recording/content.ts";
import type { ModelFacts, Placement, ToolFacts } from "../../../model/recording/steps.ts";

/** Where a turn's model and tool calls go. */
export interface CallSink {
  /** Undefined with content off. */
  capture(value: unknown): Snapshot | undefined;
  emit(call: Pick<Placement, "spanId" | "start" | "end">, facts: ModelFacts | ToolFacts): void;
}
