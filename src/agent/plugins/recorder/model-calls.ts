import { asText, type JsonObject } from "../../../lib/json.ts";
import { modelEnding } from "../../../model/openclaw/endings.ts";
import { partsOf, responseOf } from "../../../model/openclaw/messages.ts";
import { snapshot } from "../../../model/recording/content.ts";
import { CUT_OFF } from "../../../model/recording/endings.ts";
import { type ModelFacts, now } from "../../../model/recording/steps.ts";
import { type Call, type CallSink, newCall } from "./sink.ts";

interface OpenCall extends Call {
  provider?: string;
  model?: string;
  ended?: { at: number; outcome: unknown; failureKind?: string };
  message?: JsonObject;
}

/**
 * A turn's model calls, which run one at a time. The event that ends a call has no tokens or text,
 * so the call is held until the message it produced is written.
 */
export class ModelCalls {
  readonly #sink: CallSink;
  #open?: OpenCall;
  reportedUsage = false;

  constructor(sink: CallSink) {
    this.#sink = sink;
  }

  start(event: JsonObject): void {
    this.close();
    this.#open = { ...newCall(), provider: asText(event.provider), model: asText(event.model) };
  }

  end(event: JsonObject): void {
    if (!this.#open || this.#open.ended) {
      this.close();
      this.#open = { ...newCall(event.durationMs), provider: asText(event.provider), model: asText(event.model) };
    }
    this.#open.ended = { at: now(), outcome: event.outcome, failureKind: asText(event.failureKind) };
    if (this.#open.message) this.close();
  }

  /** The host also writes assistant messages of its own, under another provider's name. */
  offer(message: JsonObject | undefined): void {
    if (!this.#open || message?.role !== "assistant" || message.provider !== this.#open.provider) return;
    this.#open.message ??= message;
    if (this.#open.ended) this.close();
  }

  /** Reports the open call as far as it is known. It stays open, in case its end still comes. */
  report(): void {
    if (!this.#open) return;
    const { provider, model, ended, message } = this.#open;
    const facts: ModelFacts = {
      type: "model",
      ending: ended ? modelEnding(ended.outcome, ended.failureKind, message) : CUT_OFF,
      provider,
      model,
      ...responseOf(message),
      output: message && this.#sink.wantsContent ? snapshot(partsOf(message)) : undefined,
    };
    this.reportedUsage ||= facts.usage !== undefined;
    this.#sink.emit(this.#open, facts, ended?.at);
  }

  close(): void {
    this.report();
    this.#open = undefined;
  }
}
