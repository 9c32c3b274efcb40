import { asObject, asText, type JsonObject } from "../../../lib/json.ts";
import { partsOf, textOf, usageOf } from "../../../model/dsh/messages.ts";
import { ok } from "../../../model/outcome.ts";
import { ABORTED } from "../../../model/recording/endings.ts";
import { type Ending, ids, now, type Usage } from "../../../model/recording/steps.ts";
import { failureEnding, type LastModelCall, unfinished } from "./endings.ts";
import type { CallSink } from "./sink.ts";

const FINISH_REASONS = new Map([
  ["tool-calls", "tool_call"],
  ["max-tokens", "length"],
]);

interface OpenCall {
  start: number;
  usage?: Usage;
  finishReason?: string;
  responseId?: string;
}

/** A turn's model calls, which run one at a time. A step makes one, and another for each retry. */
export class ModelCalls {
  last?: LastModelCall;
  readonly #sink: CallSink;
  readonly #route: () => JsonObject | undefined;
  #open?: OpenCall;
  #compactionStart?: number;

  /** `route` gives the provider and model in force. */
  constructor(sink: CallSink, route: () => JsonObject | undefined) {
    this.#sink = sink;
    this.#route = route;
  }

  on(type: string, data: JsonObject): void {
    if (type === "step/start" || type === "llm/retry-started") this.#open = { start: now() };
    else if (type === "assistant/chunk") this.#onChunk(asObject(data.chunk) ?? {});
    else if (type === "assistant/message") {
      this.#end(data.interrupted ? ABORTED : { verdict: ok("answer") }, asObject(data.message)?.content);
    } else if (type === "compaction/start") this.#compactionStart = now();
    else if (type === "compaction/summary" && data.llmStreamCall) this.#onCompaction(data);
  }

  /** Ends a call that outlasted its turn. An adapter that throws fails the turn without a word about the call. */
  close(turn: Ending): void {
    this.#end(turn.verdict.evidence === "run_error" ? turn : unfinished(turn));
  }

  #onChunk({ type, usage, reason, replayState }: JsonObject): void {
    // A retry after a compaction is announced by nothing but its first chunk.
    this.#open ??= { start: now() };
    if (type === "usage") this.#open.usage = usageOf(usage);
    if (type !== "finish") return;
    const { kind, failure } = asObject(reason) ?? {};
    this.#open.finishReason = FINISH_REASONS.get(String(kind)) ?? asText(kind);
    this.#open.responseId = asText(asObject(asObject(replayState)?.response)?.responseId);
    // No message follows a call that failed.
    if (kind === "error") this.#end(failureEnding(failure, "model_error"));
    else if (kind === "aborted") this.#end(ABORTED);
  }

  #onCompaction(data: JsonObject): void {
    const call = { start: this.#compactionStart ?? now(), usage: usageOf(data.usage) };
    this.#emit(call, data, { verdict: ok("answer") });
  }

  #end(ending: Ending, content?: unknown): void {
    if (!this.#open) return;
    this.#emit(this.#open, this.#route(), ending, content);
    this.#open = undefined;
    const callsTools = partsOf(content).some(({ type }) => type === "tool_call");
    this.last = { ending, answer: callsTools ? undefined : textOf(content) };
  }

  #emit({ start, ...seen }: OpenCall, route: JsonObject | undefined, ending: Ending, content?: unknown): void {
    const [provider, model] = [asText(route?.provider), asText(route?.model)];
    const output = content === undefined ? undefined : this.#sink.capture(partsOf(content));
    const call = { spanId: ids.generateSpanId(), start, end: now() };
    this.#sink.emit(call, { type: "model", ending, provider, model, output, ...seen });
  }
}
