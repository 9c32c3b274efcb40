import { asArray, asObject, asText, type JsonObject, parseEmbedded } from "../../../lib/json.ts";
import { type Ending, ids, now, type ToolFacts } from "../../../model/recording/steps.ts";
import { toolEnding, unfinished } from "./endings.ts";
import type { CallSink } from "./sink.ts";

interface Settled {
  end: number;
  ending: Ending;
}

interface OpenCall {
  spanId: string;
  start: number;
  facts: Omit<ToolFacts, "ending">;
  /** The arguments, which are judged by with content off too. */
  given: unknown;
  settled?: Settled;
}

/**
 * A turn's tool calls. The session's log opens and closes each and has no exit codes; `tools/result` comes in between
 * and has them. In Code Mode the calls that a program makes are logged under other names.
 */
export class ToolCalls {
  readonly #sink: CallSink;
  readonly #open = new Set<OpenCall>();
  /** Calls that handed on a prompt which no sub-agent has shown yet. */
  readonly #delegations: { spanId: string; prompt: string }[] = [];

  constructor(sink: CallSink) {
    this.#sink = sink;
  }

  on(type: string, data: JsonObject): void {
    if (type === "tool/call") this.#start(data, data.callId);
    else if (type === "tool/code-dispatch-start") this.#start(data, data.subCallId);
    else if (type === "tool/code-dispatch") this.#end(data.subCallId, data);
    else if (type === "tool/result") {
      const logged = asObject(asArray(asObject(data.message)?.content)[0]);
      this.#end(logged?.toolCallId, { ...logged, error: { info: data.error } });
    }
  }

  settle(callId: unknown, result: JsonObject): void {
    const call = this.#open.values().find(({ facts, settled }) => facts.callId === callId && !settled);
    if (call) this.#settle(call, result);
  }

  close(turn: Ending): void {
    for (const call of this.#open) this.#emit(call, call.settled ?? { end: now(), ending: unfinished(turn) });
  }

  onlyOpenCall(): string | undefined {
    return this.#open.size === 1 ? this.#open.values().next().value?.spanId : undefined;
  }

  /** The span of the call that gave a sub-agent this prompt. A sub-agent's session does not name the call. */
  claim(prompt: string): string | undefined {
    const index = this.#delegations.findLastIndex((delegation) => delegation.prompt === prompt);
    return index === -1 ? undefined : this.#delegations.splice(index, 1)[0]?.spanId;
  }

  #start({ name, arguments: given, parentCallId }: JsonObject, callId: unknown): void {
    const parsed = parseEmbedded(given);
    const { command, prompt } = asObject(parsed) ?? {};
    const spanId = ids.generateSpanId();
    if (typeof prompt === "string") this.#delegations.push({ spanId, prompt });
    const facts: OpenCall["facts"] = {
      type: "tool",
      name: asText(name) ?? "unnamed",
      callId: asText(callId),
      wrapperCallId: asText(parentCallId),
      command: name === "bash" ? asText(command) : undefined,
      arguments: this.#sink.capture(parsed),
    };
    this.#open.add({ spanId, start: now(), facts, given: parsed });
  }

  #settle(call: OpenCall, result: JsonObject): Settled {
    const ending = toolEnding(call.facts.name, call.given, result);
    // Beside what the model saw, an operator's rule needs the value of a result that nothing else could judge.
    const details = ending.verdict.evidence === "none" ? asObject(result.value) : undefined;
    call.facts.result = this.#sink.capture({ content: result.content, details });
    call.settled = { end: now(), ending };
    return call.settled;
  }

  /** A call that was cancelled before it ran has only the logged result. */
  #end(callId: unknown, logged: JsonObject): void {
    const call = this.#open.values().find(({ facts }) => facts.callId === callId);
    if (call) this.#emit(call, call.settled ?? this.#settle(call, logged));
  }

  #emit(call: OpenCall, { end, ending }: Settled): void {
    this.#open.delete(call);
    this.#sink.emit({ spanId: call.spanId, start: call.start, end }, { ...call.facts, ending });
  }
}
