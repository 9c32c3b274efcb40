import { asArray, asObject, asText, isObject, type JsonObject } from "../../../lib/json.ts";
import type { TurnKind } from "../../../model/attributes.ts";
import { textOf } from "../../../model/dsh/messages.ts";
import { snapshot } from "../../../model/recording/content.ts";
import { type Ending, ids, now, type TurnFacts } from "../../../model/recording/steps.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { turnEnding } from "./endings.ts";
import { ModelCalls } from "./model-calls.ts";
import type { CallSink } from "./sink.ts";
import { ToolCalls } from "./tool-calls.ts";

/** The turn that started a sub-agent, and the span of the one tool call that was running at that moment. */
export interface Spawn {
  turn: Turn;
  duringCall?: string;
}

export interface Origin {
  conversationId: string;
  kind: TurnKind;
  runId?: string;
  spawn?: Spawn;
  header(): JsonObject | undefined;
}

/** One turn of a session, on its way to becoming an `invoke_agent` span. */
export class Turn {
  readonly traceId: string;
  readonly spanId = ids.generateSpanId();
  readonly tools: ToolCalls;
  isOpen = true;
  readonly #models: ModelCalls;
  readonly #recorder: Recorder;
  readonly #origin: Origin;
  readonly #start = now();
  #kind: TurnKind;
  #input?: string;
  #parentSpanId?: string;
  #hasSteps = false;

  constructor(recorder: Recorder, origin: Origin) {
    this.#recorder = recorder;
    this.#origin = origin;
    this.#kind = origin.kind;
    this.traceId = origin.spawn?.turn.traceId ?? ids.generateTraceId();
    this.#parentSpanId = origin.spawn?.duringCall ?? origin.spawn?.turn.spanId;
    const [traceId, turnId] = [this.traceId, this.spanId];
    const sink: CallSink = {
      capture: (value) => (recorder.settings.content ? snapshot(value) : undefined),
      emit: (call, facts) => recorder.record({ ...facts, ...call, traceId, turnId, parentSpanId: turnId }),
    };
    this.tools = new ToolCalls(sink);
    this.#models = new ModelCalls(sink, () => asObject(origin.header()?.config));
  }

  on(type: string, data: JsonObject): void {
    this.#models.on(type, data);
    this.tools.on(type, data);
    if (type === "step/start") this.#hasSteps = true;
    else if (type === "user/message") this.#noteMessage(data);
    else if (type === "turn/end") this.end(turnEnding(asObject(data.reason) ?? {}, this.#models.last));
  }

  end(ending: Ending): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.#models.close(ending);
    this.tools.close(ending);
    // dsh opens and closes a turn even when it finds nothing to do.
    if (!this.#hasSteps && ending.verdict.evidence === "none") return;
    const { traceId, spanId } = this;
    const placement = { traceId, spanId, turnId: spanId, parentSpanId: this.#parentSpanId };
    this.#recorder.record({ ...this.#facts(ending), ...placement, start: this.#start, end: now() });
  }

  /** Plugins put context and notices into the conversation as user messages too. */
  #noteMessage({ source, content }: JsonObject): void {
    const { kind, plugin } = asObject(source) ?? {};
    const isScheduled = plugin === "schedule" && this.#input === undefined;
    const text = textOf(content);
    if (!text || (kind !== "user" && !isScheduled)) return;
    if (isScheduled && this.#kind !== "rollout") this.#kind = "cron";
    if (this.#input === undefined)
      this.#parentSpanId = this.#origin.spawn?.turn.tools.claim(text) ?? this.#parentSpanId;
    this.#input = this.#input === undefined ? text : `${this.#input}\n\n${text}`;
  }

  #facts(ending: Ending): TurnFacts {
    const header = this.#origin.header();
    const tools = asArray(header?.tools).filter(isObject);
    const wantsTools = header && this.#recorder.settings.content;
    return {
      type: "turn",
      ending,
      kind: this.#kind,
      conversationId: this.#origin.conversationId,
      runId: this.#origin.runId,
      provider: asText(asObject(header?.config)?.provider),
      model: asText(asObject(header?.config)?.model),
      systemPrompt: asText(header?.system),
      toolNames: header && tools.map(({ name }) => String(name)),
      toolDefinitions: wantsTools ? snapshot(tools.map((tool) => ({ type: "function", ...tool }))) : undefined,
      input: this.#input,
      output: this.#models.last?.answer,
    };
  }
}
