// One message of a conversation, with what a log may say about it.
import type { Message } from "../../../../analysis/content/messages.ts";
import { readMessages } from "../../../../analysis/content/messages.ts";
import type { Part, ToolReply } from "../../../../analysis/content/parts.ts";
import { tokensInUsage } from "../../../../analysis/tokens.ts";
import { asArray, asObject, asText, type JsonObject } from "../../../../lib/json.ts";
import { GEN_AI } from "../../../../model/attributes.ts";
import type { Ending } from "../../../../model/recording/steps.ts";

/** What a log says about a model's answer. */
export interface Answer {
  model?: string;
  responseId?: string;
  finishReason?: string;
  usage?: JsonObject;
  error?: string;
}

export interface Said extends Message, Answer {
  /** When it was complete. */
  at: number;
  /** An answer that the log shows only as part of a later request. */
  isQuoted?: boolean;
  /** What the log knows of how the calls ended that this message replies to. */
  endings?: Map<ToolReply, Ending>;
}

export const isPrompt = ({ role, parts }: Message): boolean =>
  role === "user" && !parts.some(({ type }) => type === "reply");

/** Undefined for what is no message, such as the reasoning between the items of OpenAI's Responses API. */
export function messageIn(fields: JsonObject): Message | undefined {
  // OpenAI's first form of tool calls.
  const role = fields.role === "function" ? "tool" : fields.role;
  const tool_calls = fields.tool_calls ?? (fields.function_call ? [fields.function_call] : undefined);
  const [message] = readMessages({ ...fields, role, tool_calls, content: fields.content ?? fields.refusal }) ?? [];
  const blocks = [fields, ...asArray(fields.content)].map(asObject);
  // A result is stored as it was written, which parsing and printing it again would not keep.
  for (const part of message?.parts ?? []) {
    if (part.type !== "reply") continue;
    const block = message?.role === "tool" ? fields : blocks.find((one) => one?.tool_use_id === part.id);
    const text = asText(block?.content ?? block?.output);
    if (text) part.result = () => text;
  }
  return message;
}

export function answerIn(fields: JsonObject): Answer {
  const finish = fields.finish_reason ?? fields.stop_reason ?? asObject(fields.incomplete_details)?.reason;
  const usage = asObject(fields.usage);
  return { model: asText(fields.model), responseId: usage && asText(fields.id), finishReason: asText(finish), usage };
}

export function usageAttributes(usage: JsonObject | undefined): JsonObject {
  const tokens = usage && tokensInUsage(usage);
  return {
    [GEN_AI.inputTokens]: tokens?.inputTokens,
    [GEN_AI.outputTokens]: tokens?.outputTokens,
    [GEN_AI.cacheReadTokens]: tokens?.cacheReadTokens,
    [GEN_AI.cacheWriteTokens]: tokens?.cacheWriteTokens,
    [GEN_AI.reasoningTokens]: tokens?.reasoningTokens,
  };
}

/** In the form of the GenAI conventions. `shorten` is applied to the long texts. */
export function messageJson({ role, parts }: Message, shorten = (value: unknown): unknown => value): string {
  function written(part: Part): object {
    if (part.type === "text") return { type: "text", content: shorten(part.text) };
    const { id, name } = part;
    if (part.type === "request") return { type: "tool_call", id, name, arguments: part.arguments };
    return {
      type: "tool_call_response",
      id,
      name,
      response: shorten(part.result()),
      is_error: part.isError || undefined,
    };
  }
  return JSON.stringify({ role, parts: parts.map(written) });
}
