// The parts of a message, as the GenAI conventions, OpenAI, Anthropic, Gemini, Bedrock, Vercel and OpenClaw write them.
import { asObject, asText, type JsonObject } from "../../lib/json.ts";
import { withoutLearnedContext } from "../../model/learned-context.ts";
import type { ResultFacts } from "./result-facts.ts";
import { readBlocks, readValue } from "./values.ts";

/** A tool call as the model asked for it. */
export interface ToolRequest {
  type: "request";
  id?: string;
  name: string;
  arguments: unknown;
  /** The provider runs it inside the model call. */
  isHosted?: boolean;
}

/** What the model was told of a tool call. */
export interface ToolReply {
  type: "reply";
  id?: string;
  name?: string;
  isError: boolean;
  /** Parsed on demand: nearly every reply in a history belongs to a call that has a span. */
  result(): unknown;
  /** What is left of a result, and of its command, that were dropped at ingest. */
  resultFacts?: ResultFacts;
  program?: string;
}

export type Part = { type: "text"; text: string } | ToolRequest | ToolReply;

/** Tools that OpenAI's Responses API runs itself. OpenInference gives the call the item's type as its name. */
export const PROVIDER_TOOL = /^(web_search|file_search|code_interpreter|image_generation|mcp)_call$/;
const TEXT_TYPES = new Set<unknown>([undefined, "text", "input_text", "output_text", "textBlock"]);
const REQUEST_TYPES = new Set<unknown>(["tool_call", "tool-call", "toolCall", "tool_use", "toolUse", "function_call"]);
const REPLY_TYPES = new Set<unknown>(["tool_call_response", "tool-result", "tool_result", "function_call_output"]);
const TYPED_OUTPUT = /^(text|json|content|error-text|error-json|execution-denied)$/;

const callIdOf = (part: JsonObject): string | undefined =>
  asText(part.toolCallId ?? part.tool_call_id ?? part.toolUseId ?? part.tool_use_id ?? part.call_id ?? part.id);

export function readRequest(value: unknown): ToolRequest | undefined {
  const part = asObject(value) ?? {};
  const call = asObject(part.function) ?? part;
  const name = asText(call.name ?? call.toolName);
  if (name === undefined) return undefined;
  const given = readValue(call.arguments ?? call.args ?? call.input);
  const isHosted = part.builtin === true || part.providerExecuted === true || PROVIDER_TOOL.test(name) || undefined;
  return { type: "request", id: callIdOf(part), name, arguments: given, isHosted };
}

export function readReply(part: JsonObject): ToolReply {
  // Vercel wraps a result as { type, value }, and the type tells an error.
  const output = asObject(part.output);
  const outputType = TYPED_OUTPUT.exec(asText(output?.type) ?? "")?.[0];
  const content = outputType
    ? (output?.value ?? output?.reason)
    : (part.response ?? part.result ?? part.output ?? part.content);
  return {
    type: "reply",
    id: callIdOf(part),
    name: asText(part.name ?? part.toolName),
    isError:
      (part.isError ?? part.is_error) === true || part.status === "error" || /error|denied/.test(outputType ?? ""),
    result: () => readBlocks(content),
  };
}

/** Undefined for reasoning, media and empty text. Learned context is no part of what anyone said. */
export function readPart(value: unknown): Part | undefined {
  const part = asObject(value) ?? { text: value };
  const request = asObject(part.toolUse ?? part.function_call ?? part.functionCall);
  if (request || REQUEST_TYPES.has(part.type)) return readRequest(request ?? part);
  const reply = asObject(part.toolResult ?? part.function_response ?? part.functionResponse);
  if (reply || REPLY_TYPES.has(part.type)) return readReply(reply ?? part);
  const isText = TEXT_TYPES.has(part.type) && part.thought !== true;
  const text = isText && withoutLearnedContext(asText(part.content ?? part.text) ?? "");
  return text ? { type: "text", text } : undefined;
}
