import { hash } from "node:crypto";
import { isValidTraceId } from "@opentelemetry/api";
import { asArray, asObject, asText, isObject, type JsonObject } from "../../../lib/json.ts";
import { attemptEnding } from "../../../model/openclaw/endings.ts";
import { lastMessage, ownText, textOf, usageOf } from "../../../model/openclaw/messages.ts";
import type { Origin } from "../../../model/openclaw/origin.ts";
import { snapshot } from "../../../model/recording/content.ts";
import {
  type Ending,
  ids,
  type ModelFacts,
  now,
  type ToolFacts,
  type TurnFacts,
} from "../../../model/recording/steps.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { ModelCalls } from "./model-calls.ts";
import type { Call, CallSink } from "./sink.ts";
import { ToolCalls } from "./tool-calls.ts";

/** The tool call that started a sub-agent. */
export interface Spawn {
  traceId: string;
  spanId: string;
  task?: string;
}

/** One run of the host, with all its attempts, on its way to becoming an `invoke_agent` span. */
export class Turn implements CallSink {
  readonly origin: Origin;
  readonly models: ModelCalls = new ModelCalls(this);
  readonly tools: ToolCalls = new ToolCalls(this);
  readonly wantsContent: boolean;
  spawn?: Spawn;
  /** How the latest attempt ended; absent while one is under way. */
  attempt?: Ending;
  readonly #recorder: Recorder;
  readonly #start = now();
  readonly #facts: Partial<TurnFacts> = {};
  readonly #attemptTotals: unknown[] = [];
  #attempts = 0;
  #hostTraceId?: string;
  #ids?: { traceId: string; turnId: string };
  #reportedEnd = 0;

  constructor(origin: Origin, recorder: Recorder) {
    this.origin = origin;
    this.#recorder = recorder;
    this.wantsContent = recorder.settings.content;
  }

  /** Fixed by the first span that goes out. The turn's id follows from the run, so a reloaded plugin continues it. */
  get ids(): { traceId: string; turnId: string } {
    if (!this.#ids) {
      const traceId = this.spawn?.traceId ?? this.#hostTraceId ?? ids.generateTraceId();
      this.#ids = { traceId, turnId: hash("sha256", `${traceId} ${this.origin.runId}`).slice(0, 16) };
    }
    return this.#ids;
  }

  /** Whether the run got as far as an attempt, which is when the host gives it a trace. */
  get hasStarted(): boolean {
    return this.#hostTraceId !== undefined || this.#attempts > 0 || this.#facts.model !== undefined;
  }

  learn(event: JsonObject, context: JsonObject): void {
    this.origin.learn(event, context);
    if (this.#hostTraceId) return;
    const traceId = asText(asObject(context.trace)?.traceId);
    if (traceId && isValidTraceId(traceId)) this.#hostTraceId = traceId;
  }

  /** Only the first prompt is the user's: later hooks show it with injected context, or the host's retry text. */
  notePrompt(prompt: string | undefined): void {
    if (this.wantsContent && prompt && !this.origin.isPromptedByHost) this.#facts.input ??= ownText(prompt);
  }

  noteModel(event: JsonObject): void {
    Object.assign(this.#facts, { provider: asText(event.provider), model: asText(event.model) });
  }

  startAttempt(event: JsonObject): void {
    this.#attempts++;
    this.attempt = undefined;
    this.noteModel(event);
    this.#facts.systemPrompt = asText(event.systemPrompt);
    if (!Array.isArray(event.tools)) return;
    const tools = event.tools.filter(isObject);
    this.#facts.toolNames = tools.map(({ name }) => String(name));
    if (!this.wantsContent) return;
    this.#facts.toolDefinitions = snapshot(
      tools.map(({ name, description, parameters }) => ({ type: "function", name, description, parameters })),
    );
  }

  endAttempt(event: JsonObject): void {
    const messages = asArray(event.messages);
    const last = lastMessage(messages, "user", "assistant", "toolResult");
    this.models.offer(last);
    this.attempt = attemptEnding(event);
    const hasAnswer = this.attempt.verdict.outcome === "ok";
    this.#facts.output = this.wantsContent && hasAnswer && last ? textOf(last) : undefined;
    // A blocked run's message is the host's refusal, and a session's earlier messages are not this turn's.
    if (this.#attempts === 1 && this.#facts.input === undefined) {
      this.notePrompt(textOf(lastMessage(messages, "user") ?? {}));
    }
  }

  /** An attempt's total, which stands in where the runner shows no model calls. */
  addUsage(reported: unknown): void {
    this.#attemptTotals.push(reported);
  }

  emit(call: Call, facts: ModelFacts | ToolFacts, end = now()): void {
    const { traceId, turnId } = this.ids;
    call.reportedEnd = Math.max(end, (call.reportedEnd ?? 0) + 0.001);
    const [start, spanId] = [Math.max(call.start, this.#start), call.spanId];
    this.#recorder.record({ ...facts, traceId, spanId, parentSpanId: turnId, turnId, start, end: call.reportedEnd });
  }

  /** Sends the turn's span. Should the run go on after all, a later copy under the same id replaces this one. */
  report(ending: Ending, end: number): void {
    this.models.report();
    this.tools.report();
    const { traceId, turnId } = this.ids;
    this.#reportedEnd = Math.max(end, this.#reportedEnd + 0.001);
    this.#recorder.record({
      ...this.#facts,
      ...this.origin.facts(),
      type: "turn",
      ending,
      attempts: this.#attempts || undefined,
      usage: this.models.reportedUsage ? undefined : usageOf(...this.#attemptTotals),
      input: this.spawn?.task ?? this.#facts.input,
      traceId,
      spanId: turnId,
      parentSpanId: this.spawn?.traceId === traceId ? this.spawn.spanId : undefined,
      turnId,
      start: this.#start,
      end: this.#reportedEnd,
    });
  }
}
