import { asArray, asObject, asText, type JsonObject, parseEmbedded } from "../../../../lib/json.ts";
import { isScriptResult, isScriptsOwnError, shellCommand } from "../../../../model/openclaw/code-mode.ts";
import { modelEnding, toolEnding } from "../../../../model/openclaw/endings.ts";
import { partsOf, responseOf, textOf } from "../../../../model/openclaw/messages.ts";
import { snapshot } from "../../../../model/recording/content.ts";
import { CUT_OFF } from "../../../../model/recording/endings.ts";
import type { Ending, ModelFacts } from "../../../../model/recording/steps.ts";
import { type CallDraft, spanIdFrom, TICK } from "../build-spans.ts";
import { type Entry, NESTED_TOOL, timeOf } from "./runs.ts";

export interface ToolUse {
  spanId: string;
  name: string;
  callId?: string;
  input: unknown;
  start: number;
  end?: number;
  result?: JsonObject;
  wrapper?: ToolUse;
  /** The calls that Tool Search or a script made inside this one. A `wait` has its script's earlier ones too. */
  inner: ToolUse[];
}

/** Details over 8 KiB are stored as little more than their keys. Only a built-in's success is that long. */
const LONG_DETAILS: JsonObject = { kind: "truncated", changed: true, summary: {}, content: "" };
/** The result that the host makes up for a call whose own was never written. */
const MADE_UP_RESULT = /^\[openclaw\] missing tool result in session history/;

function endingOf({ name, input, result }: ToolUse): Ending {
  if (!result) return CUT_OFF;
  const details = asObject(result.details);
  const text = result.isError === true ? textOf(result) : undefined;
  if (details?.openclawSyntheticMissingToolResult === true || MADE_UP_RESULT.test(text ?? "")) return CUT_OFF;
  const lostKeys = asArray(details?.originalDetailKeys);
  const restored = Object.fromEntries(Object.entries(LONG_DETAILS).filter(([key]) => lostKeys.includes(key)));
  // The host sets the flag for any such status, a fetched record's too.
  const isError = result.isError === true && !/^fail/i.test(asText(details?.status) ?? "");
  const seen = { ...result, isError, details: details ? { ...restored, ...details } : result.details };
  // The live event has the words of a failure in its `error`; a transcript has them in the result.
  const error = asText(details?.error) ?? text;
  return toolEnding({ toolName: name, params: input, result: seen, error }, false);
}

function toolDraft(use: ToolUse, turnEnd: number): CallDraft {
  const { spanId, name, callId, input, result, wrapper, start, end = turnEnd } = use;
  return {
    spanId,
    start,
    end,
    facts: {
      type: "tool",
      ending: endingOf(use),
      name,
      callId,
      wrapperCallId: wrapper?.callId,
      command: shellCommand(name, input),
      arguments: snapshot(input),
      result: snapshot(result),
    },
  };
}

const resultIn = ({ content, details }: JsonObject, isError: unknown): JsonObject => ({
  content: asArray(content),
  details,
  ...(isError === true && { isError }),
});

/** A wrapper's text is its details as JSON, and outlasts them when they are too long to store. */
const wrappedResultOf = (message: JsonObject): JsonObject | undefined =>
  asObject(asObject(message.details)?.result ?? asObject(parseEmbedded(textOf(message)))?.result);

/** Pairs each call that the model asked for with its result. */
export function toolUsesOf(entries: Entry[]): ToolUse[] {
  const uses: ToolUse[] = [];
  const open = new Map<unknown, ToolUse>();
  /** By the id that `wait` takes: each paused script, under the id of the call that began it. */
  const paused = new Map<unknown, ToolUse>();
  const scriptOf = ({ name, input }: ToolUse): ToolUse | undefined =>
    name === "wait" ? paused.get(asObject(input)?.runId) : undefined;
  for (const { key, message, writtenAt } of entries) {
    const begin = (name: unknown, id: unknown, input: unknown, start: number, index = 0): ToolUse => {
      const [spanId, callId] = [spanIdFrom(key, index), asText(id)];
      const use = { spanId, name: asText(name) ?? "unnamed", callId, input, start: start + index * TICK, inner: [] };
      uses.push(use);
      return use;
    };
    if (message.role === "assistant") {
      // The host runs none of the calls in a message that broke off.
      const parts = message.stopReason === "error" || message.stopReason === "aborted" ? [] : partsOf(message);
      for (const [index, part] of parts.entries()) {
        if (part.type === "tool_call") open.set(part.id, begin(part.name, part.id, part.arguments, writtenAt, index));
      }
    } else if (message.customType === NESTED_TOOL) {
      const { toolName, toolCallId, input, startedAt, timestamp, result, isError, parentToolCallId } = {
        ...asObject(message.details),
      };
      const use = begin(toolName, toolCallId, input, timeOf(startedAt) ?? writtenAt);
      const wrapper =
        open.get(parentToolCallId) ?? open.values().find((wait) => scriptOf(wait)?.callId === parentToolCallId);
      Object.assign(use, {
        wrapper,
        end: timeOf(timestamp) ?? writtenAt,
        result: resultIn({ ...asObject(result) }, isError),
      });
      wrapper?.inner.push(use);
    } else if (message.role === "toolResult") {
      const use = open.get(message.toolCallId) ?? begin(message.toolName, message.toolCallId, undefined, writtenAt);
      open.delete(message.toolCallId);
      Object.assign(use, { end: timeOf(message.timestamp) ?? writtenAt, result: resultIn(message, message.isError) });
      const details = asObject(message.details);
      use.inner = [...(scriptOf(use)?.inner ?? []), ...use.inner];
      if (isScriptResult(use.name, details) && details?.status === "waiting") {
        paused.set(details.runId, { ...use, callId: (scriptOf(use) ?? use).callId });
      }
      // A tool's own `isError` is stored nowhere but in its wrapper's copy of the result.
      const [only, ...others] = use.inner;
      if (only?.result && others.length === 0 && wrappedResultOf(message)?.isError === true) only.result.isError = true;
    }
  }
  const hasFailed = (use: ToolUse): boolean => endingOf(use).verdict.outcome === "failed";
  // As in the recorder, a wrapper counts only for a failure of its own.
  const failedItself = (use: ToolUse): boolean =>
    hasFailed(use) && (!use.inner.some(hasFailed) || isScriptsOwnError(use.name, asObject(use.result?.details)));
  return uses.filter((use) => use.inner.length === 0 || failedItself(use));
}

function modelDraft({ key, message, writtenAt }: Entry): CallDraft {
  const facts: ModelFacts = {
    type: "model",
    ending: modelEnding(asText(message.stopReason) && "completed", undefined, message),
    provider: asText(message.provider),
    model: asText(message.model),
    ...responseOf(message),
    output: snapshot(partsOf(message)),
  };
  return { facts, spanId: spanIdFrom(key, "model"), start: timeOf(message.timestamp) ?? writtenAt, end: writtenAt };
}

export const callDrafts = (entries: Entry[], uses: ToolUse[], turnEnd: number): CallDraft[] => [
  ...entries.filter(({ message }) => message.role === "assistant").map(modelDraft),
  ...uses.map((use) => toolDraft(use, turnEnd)),
];
