import { asObject, asText, type JsonObject } from "../../../lib/json.ts";
import { isScriptResult, isScriptsOwnError, shellCommand } from "../../../model/openclaw/code-mode.ts";
import { toolEnding } from "../../../model/openclaw/endings.ts";
import { isCalledInside } from "../../../model/openclaw/tool-search.ts";
import { type Snapshot, snapshot } from "../../../model/recording/content.ts";
import { CUT_OFF } from "../../../model/recording/endings.ts";
import type { Ending } from "../../../model/recording/steps.ts";
import { type Call, type CallSink, newCall } from "./sink.ts";

interface OpenCall extends Call {
  name: string;
  callId?: string;
  command?: string;
  arguments?: Snapshot;
  signal?: JsonObject;
  wrapper?: OpenCall;
  /** Set on a wrapper once a tool has been called inside it. */
  inner?: { failed: boolean };
  /** Set on a `wait`: the call that began the script which it resumes. */
  script?: OpenCall;
}

const keyOf = (event: JsonObject): string => asText(event.toolCallId) ?? String(event.toolName);

/** A turn's tool calls, which overlap and finish in any order. */
export class ToolCalls {
  readonly #sink: CallSink;
  readonly #open = new Map<string, OpenCall>();
  /** The calls that began the scripts which are paused, by the id that `wait` takes. */
  readonly #paused = new Map<unknown, OpenCall>();

  constructor(sink: CallSink) {
    this.#sink = sink;
  }

  start(event: JsonObject, context: JsonObject): void {
    if (this.#open.has(keyOf(event))) return;
    const call = this.#begin(event);
    this.#open.set(keyOf(event), Object.assign(call, this.#input(event), { signal: asObject(context.abortSignal) }));
  }

  /** Returns the id of the call's span. */
  end(event: JsonObject): string {
    // An unknown tool or invalid arguments end a call that never started.
    const call = this.#open.get(keyOf(event)) ?? this.#begin(event);
    this.#open.delete(keyOf(event));
    const ending = toolEnding(event, call.signal?.aborted === true);
    const hasFailed = ending.verdict.outcome === "failed";
    if (call.wrapper?.inner && hasFailed) call.wrapper.inner.failed = true;
    const details = asObject(asObject(event.result)?.details);
    if (isScriptResult(call.name, details) && details?.status === "waiting") {
      this.#paused.set(details.runId, call.script ?? call);
    }

    // A wrapper counts only for a failure of its own.
    if (!call.inner || (hasFailed && (!call.inner.failed || isScriptsOwnError(call.name, details)))) {
      // Another plugin may have changed the arguments since the start.
      Object.assign(call, this.#input(event));
      this.#emit(call, ending, this.#sink.wantsContent ? snapshot(event.result) : undefined);
    }
    return call.spanId;
  }

  /** Reports the open calls as cut off. They stay open, in case their end still comes. */
  report(): void {
    for (const call of this.#open.values()) if (!call.inner) this.#emit(call, CUT_OFF);
  }

  #begin(event: JsonObject): OpenCall {
    const callId = asText(event.toolCallId);
    const wrapper = this.#open.values().find((open) => isCalledInside(callId, (open.script ?? open).callId));
    if (wrapper) wrapper.inner ??= { failed: false };
    if (wrapper?.script) wrapper.script.inner = wrapper.inner;
    const name = asText(event.toolName) ?? "unnamed";
    const script = name === "wait" ? this.#paused.get(asObject(event.params)?.runId) : undefined;
    return { ...newCall(event.durationMs), name, callId, wrapper, script, inner: script?.inner };
  }

  #input({ toolName, params }: JsonObject): Pick<OpenCall, "command" | "arguments"> {
    return {
      command: shellCommand(toolName, params),
      arguments: this.#sink.wantsContent ? snapshot(params) : undefined,
    };
  }

  #emit(call: OpenCall, ending: Ending, result?: Snapshot): void {
    const { name, callId, command, wrapper } = call;
    const wrapperCallId = wrapper?.callId;
    this.#sink.emit(call, {
      type: "tool",
      ending,
      name,
      callId,
      wrapperCallId,
      command,
      arguments: call.arguments,
      result,
    });
  }
}
