import {
  type Attributes,
  type Context,
  createContextKey,
  INVALID_SPAN_CONTEXT,
  type Span,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { messageOf } from "../../lib/text.ts";
import { OTEL, SPANWHEEL } from "../../model/attributes.ts";
import { type Evidence, failed, isOutcome, type Outcome, unknown } from "../../model/outcome.ts";
import { describeSpan } from "../../model/recording/describe.ts";
import type { Ending, Facts } from "../../model/recording/steps.ts";
import { statedEnding, thrownEnding } from "./endings.ts";
import { activeContext, runInContext } from "./globals.ts";
import type { Config } from "./settings.ts";
import type { OutcomeDetails, Returned, Step } from "./types.ts";

/** What is particular to a turn, a model call or a tool call. */
export interface Recording<T> {
  /** The evidence for a failure when the wrapped function throws. */
  thrownEvidence: Evidence;
  /** Replaces the active context as the span's parent. */
  parent?: Context;
  run(step: Step, span: Span): T;
  judge(value: unknown): Ending;
  facts(ending: Ending): Facts;
  /** The application's own, which cannot replace ours. */
  attributes?(): Attributes | undefined;
}

const STEP = createContextKey("spanwheel.step");
/** Repeated on each span, since under an application's provider the resource is not ours. */
const IDENTITY = [SPANWHEEL.recorder, SPANWHEEL.agent, OTEL.environment];
const OUTCOME_ATTRIBUTES = [SPANWHEEL.outcome, SPANWHEEL.evidence, OTEL.errorType, OTEL.exitCode];

const pick = (attributes: Attributes, names: string[]): Attributes =>
  Object.fromEntries(Object.entries(attributes).filter(([name]) => names.includes(name)));

/** A statement stands, with the facts that it leaves out taken from the result. Only a throw overrules a stated `ok`. */
function settle(judged: Ending, stated: Ending | undefined, threw: boolean): Ending {
  if (!stated || (threw && stated.verdict.outcome === "ok")) return judged;
  const { verdict, error = judged.error, exitCode = judged.exitCode } = stated;
  return { ...judged, verdict, error, exitCode };
}

/** Runs an application's functions inside spans. A fault in recording is a warning and never reaches the caller. */
export class StepRecorder {
  readonly config: Config;
  readonly #tracer: Tracer;
  readonly #identity: Attributes;

  constructor(config: Config, tracer: Tracer) {
    this.config = config;
    this.#tracer = tracer;
    this.#identity = pick(config.settings.resource, IDENTITY);
  }

  record<T>(recording: Recording<T>): Returned<T> {
    const parent = recording.parent ?? activeContext();
    const started = this.#guard(() => this.#start(recording, parent));
    const span = started ?? trace.wrapSpanContext(INVALID_SPAN_CONTEXT);
    let stated: Ending | undefined;
    const step: Step = {
      outcome: (outcome, details) => {
        stated = this.#statement(outcome, details) ?? stated;
      },
    };
    const end = (value: unknown, threw: boolean): void => {
      if (!span.isRecording()) return;
      const judged = this.#guard(() =>
        threw ? thrownEnding(value, recording.thrownEvidence) : recording.judge(value),
      );
      const ending = settle(judged ?? { verdict: threw ? failed(recording.thrownEvidence) : unknown() }, stated, threw);
      this.#guard(() => {
        const { attributes, status } = describeSpan(recording.facts(ending), this.config.settings);
        span.setAttributes(attributes).setStatus(status);
      });
      this.#guard(() => span.end(this.config.clock()));
    };
    const onValue = <Value>(value: Value): Value => {
      end(value, false);
      return value;
    };
    const onError = (error: unknown): never => {
      end(error, true);
      throw error;
    };

    const run = (): unknown => {
      try {
        const result = recording.run(step, span);
        const isPending = this.#guard(() => isThenable(result));
        return isPending ? Promise.resolve(result).then(onValue, onError) : onValue(result);
      } catch (error) {
        return onError(error);
      }
    };
    if (!this.config.settings.enabled) return run() as Returned<T>;
    return runInContext(trace.setSpan(parent, span).setValue(STEP, { span, step }), run) as Returned<T>;
  }

  stateOnActiveSpan(outcome: Outcome, details?: OutcomeDetails): void {
    if (!this.config.settings.enabled) return;
    const context = activeContext();
    const [span, own] = [trace.getSpan(context), context.getValue(STEP) as { span: Span; step: Step } | undefined];
    if (!span) this.config.warn("outcome() was called outside any span");
    else if (own?.span === span) own.step.outcome(outcome, details);
    else {
      const ending = this.#statement(outcome, details);
      if (ending) this.#stateOnForeignSpan(span, ending);
    }
  }

  /** The span's end is not ours to see, so a throw after a stated `ok` shows only as its exception being recorded. */
  #stateOnForeignSpan(span: Span, ending: Ending): void {
    const { attributes, status } = describeSpan({ type: "tool", name: "", ending }, this.config.settings);
    span.setAttributes(pick(attributes, OUTCOME_ATTRIBUTES));
    // OpenTelemetry lets no error replace the status OK.
    if (ending.verdict.outcome !== "ok") span.setStatus(status);
    else {
      const recordException = span.recordException.bind(span);
      span.recordException = (exception, time) => {
        this.#guard(() => this.#stateOnForeignSpan(span, thrownEnding(exception, "error_type")));
        recordException(exception, time);
      };
    }
  }

  /** Samplers decide by the name and attributes that a span starts with. */
  #start(recording: Recording<unknown>, parent: Context): Span {
    const draft = describeSpan(recording.facts({ verdict: unknown() }), { ...this.config.settings, content: false });
    const attributes = { ...recording.attributes?.(), ...draft.attributes, ...this.#identity };
    return this.#tracer.startSpan(draft.name, { kind: draft.kind, attributes, startTime: this.config.clock() }, parent);
  }

  #statement(outcome: Outcome, details: OutcomeDetails | undefined): Ending | undefined {
    return this.#guard(() => {
      if (!isOutcome(outcome)) throw new Error(`an outcome is ok, failed or unknown, not ${String(outcome)}`);
      return statedEnding(outcome, details);
    });
  }

  #guard<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      this.config.warn(`cannot record a step: ${messageOf(error)}`);
      return undefined;
    }
  }
}

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
