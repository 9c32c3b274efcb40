import { NoopSpanProcessor, type SpanProcessor } from "@opentelemetry/sdk-trace";
import { FeedbackSender } from "./feedback.ts";
import { recordModel } from "./model.ts";
import { SpoolProcessor } from "./processor.ts";
import { resolveOptions } from "./settings.ts";
import { StepRecorder } from "./step-recorder.ts";
import { recordTool } from "./tool.ts";
import { startTracing } from "./tracing.ts";
import { recordTurn } from "./turn.ts";
import type { Spanwheel, SpanwheelOptions } from "./types.ts";

export { createMemory } from "./memory.ts";
export type * from "./memory-types.ts";
export { type CurrentRelease, currentRelease, type ReleaseOptions } from "./release.ts";
export type * from "./types.ts";

/**
 * Starts recording, through the application's tracer provider if one is registered and else through a new one.
 *
 * @example
 * const spanwheel = startSpanwheel({ agent: "support" });
 * await spanwheel.turn({ input: question }, async () => {
 *   const order = await spanwheel.tool({ name: "find_order" }, () => findOrder(question));
 *   return spanwheel.model({ model: "my-model" }, () => answer(question, order));
 * });
 */
export function startSpanwheel(options: SpanwheelOptions = {}): Spanwheel {
  const config = resolveOptions(options, process.env);
  const tracing = startTracing(config, options.tracerProvider);
  const steps = new StepRecorder(config, tracing.tracer);
  const feedback = new FeedbackSender(config);
  const withFeedback = async (spans: Promise<boolean>): Promise<boolean> =>
    (await Promise.all([spans, feedback.resend()])).every(Boolean);
  return {
    turn: (details, run) => recordTurn(steps, details, run),
    model: (details, run) => recordModel(steps, details, run),
    tool: (details, run) => recordTool(steps, details, run),
    outcome: (outcome, details) => steps.stateOnActiveSpan(outcome, details),
    feedback: (details) => feedback.send(details),
    spans: tracing.spans,
    flush: () => withFeedback(tracing.flush()),
    shutdown: () => withFeedback(tracing.shutdown()),
  };
}

/** For an application that makes its own tracer provider: delivers the provider's spans through the spool. */
export function createSpanProcessor(options: SpanwheelOptions = {}): SpanProcessor {
  const config = resolveOptions(options, process.env);
  const { enabled, url } = config.settings;
  return enabled && url ? new SpoolProcessor(config) : new NoopSpanProcessor();
}
