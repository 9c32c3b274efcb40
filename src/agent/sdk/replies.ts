import { asArray, asInteger, asObject, asText, isObject } from "../../lib/json.ts";
import { ownFields } from "./endings.ts";
import type { ModelReply } from "./types.ts";

const textOf = (parts: unknown): string | undefined =>
  asText(
    asArray(parts)
      .flatMap((part) => asText(asObject(part)?.text) ?? [])
      .join("\n"),
  );

/** Reads bare text, or a reply of OpenAI's Chat Completions or Responses API or of Anthropic's Messages API. */
export function readReply(value: unknown): ModelReply {
  if (!isObject(value)) return { text: asText(value) };
  const reply = ownFields(value);
  const choice = asObject(asArray(reply.choices)[0]);
  const usage = asObject(reply.usage) ?? {};
  const input = asInteger(usage.prompt_tokens ?? usage.input_tokens);
  const cacheRead = asInteger(usage.cache_read_input_tokens);
  const cacheWrite = asInteger(usage.cache_creation_input_tokens);
  // Anthropic counts cached input apart. A gateway that adds its fields to OpenAI's has counted it in already.
  const cachedApart = "prompt_tokens" in usage ? 0 : (cacheRead ?? 0) + (cacheWrite ?? 0);
  return {
    text:
      asText(asObject(choice?.message)?.content) ??
      textOf(reply.content) ??
      textOf(asArray(reply.output).flatMap((item) => (isObject(item) && item.type === "message" ? item.content : []))),
    inputTokens: input === undefined ? undefined : input + cachedApart,
    outputTokens: asInteger(usage.completion_tokens ?? usage.output_tokens),
    cacheReadTokens:
      cacheRead ?? asInteger(asObject(usage.prompt_tokens_details ?? usage.input_tokens_details)?.cached_tokens),
    cacheWriteTokens: cacheWrite,
    reasoningTokens: asInteger(
      asObject(usage.completion_tokens_details ?? usage.output_tokens_details)?.reasoning_tokens,
    ),
    finishReason: asText(choice?.finish_reason ?? reply.stop_reason ?? asObject(reply.incomplete_details)?.reason),
    responseId: asText(reply.id),
    responseModel: asText(reply.model),
  };
}
