import { asArray, asObject, asText, isObject, type JsonObject, parseEmbedded } from "../../lib/json.ts";
import { fromLangChain } from "./langchain.ts";
import {
  type Part,
  PROVIDER_TOOL,
  readPart,
  readReply,
  readRequest,
  type ToolReply,
  type ToolRequest,
} from "./parts.ts";
import { providerToolParts } from "./provider-tools.ts";
import { readValue } from "./values.ts";

export interface Message {
  role: string;
  parts: Part[];
}

const ROLE_NAMES = new Map([
  ["human", "user"],
  ["model", "assistant"],
  ["ai", "assistant"],
  ["developer", "system"],
]);
/** Where requests, responses and graph states keep their messages. */
const CARRIERS = [
  ..."messages message choices generations update inputs outputs input output".split(" "),
  ..."contents candidates content".split(" "),
];

function partsOf(content: unknown): Part[] {
  const parts: Part[] = [];
  for (const item of Array.isArray(content) ? content : [content]) {
    const part = readPart(item);
    if (part) parts.push(part);
    else if (isObject(item)) parts.push(...(providerToolParts(item) ?? []));
  }
  return parts;
}

function chatMessage(fields: JsonObject): Message {
  const stated = fields.role === "toolResult" ? "tool" : String(fields.role).toLowerCase();
  const role = ROLE_NAMES.get(stated) ?? stated;
  const parts = partsOf(fields.parts ?? fields.content);
  if (role === "tool" && !parts.some(({ type }) => type === "reply")) {
    return { role, parts: [readReply(fields.parts ? { ...fields, content: textOf(parts) } : fields)] };
  }
  // LangChain lists a call again that is already among the content blocks.
  if (!fields.tool_calls || parts.some(({ type }) => type === "request")) return { role, parts };
  return { role, parts: parts.concat(asArray(fields.tool_calls).flatMap((call) => readRequest(call) ?? [])) };
}

function messagesIn(value: unknown): Message[] {
  if (Array.isArray(value)) {
    if (value.length === 1) return messagesIn(value[0]);
    const [role, content] = value;
    const isPair = value.length === 2 && /^(user|human|assistant|ai|system)$/.test(asText(role) ?? "");
    return isPair ? [chatMessage({ role, content })] : value.flatMap(messagesIn);
  }
  if (!isObject(value)) return [];
  const fields = asText(value.role) ? value : fromLangChain(value);
  if (fields) return [chatMessage(fields)];
  // OpenAI's Responses API puts calls and their results between the messages.
  const isCall = value.type === "function_call" || PROVIDER_TOOL.test(asText(value.type) ?? "");
  if (isCall) return [{ role: "assistant", parts: partsOf(value) }];
  if (value.type === "function_call_output") return [{ role: "tool", parts: partsOf(value) }];
  return messagesIn(value[CARRIERS.find((key) => typeof value[key] === "object" && value[key] !== null) ?? ""] ?? null);
}

/** The messages in a value of any known shape; undefined when it holds none. Bare text is one of `defaultRole`. */
export function readMessages(value: unknown, defaultRole?: string): Message[] | undefined {
  const parsed = readValue(value);
  // Text that opens like a list of messages and does not parse was cut short.
  const isText = typeof parsed === "string" && defaultRole !== undefined && !/^(\[\{|\{)"/.test(parsed);
  const messages = messagesIn(isText ? { role: defaultRole, content: parsed } : parsed);
  return messages.length > 0 ? messages : undefined;
}

/** A model's answer from an emitter that keeps its text and its tool calls apart. */
export function answerFrom(text: unknown, toolCalls?: unknown): Message[] | undefined {
  if (text === undefined && toolCalls === undefined) return undefined;
  return [chatMessage({ role: "assistant", content: text, tool_calls: parseEmbedded(toolCalls) })];
}

export function textOf(parts: Part[] = []): string | undefined {
  let text: string | undefined;
  for (const part of parts) if (part.type === "text") text = text === undefined ? part.text : `${text}\n${part.text}`;
  return asText(text);
}

/** An agent sends the same long instructions with every turn. */
let latest: { value: unknown; text: string | undefined } | undefined;

/** System instructions: a list of parts, or bare text. */
export function readInstructions(value: unknown): string | undefined {
  if (!latest || latest.value !== value) {
    const parsed = parseEmbedded(value);
    latest = { value, text: textOf(partsOf(Array.isArray(parsed) ? parsed : value)) };
  }
  return latest.text;
}

/** The system prompt of a request to Anthropic, Gemini or OpenAI's Responses API, which keep it beside the messages. */
export function instructionsIn(request: JsonObject | undefined): string | undefined {
  const stated = request?.system ?? request?.instructions ?? asObject(request?.config)?.system_instruction;
  return textOf(partsOf(asObject(stated)?.parts ?? stated));
}

function partsFrom(messages: Message[] | undefined, role: string): Part[] {
  const found: Part[] = [];
  for (const message of messages ?? []) if (message.role === role) for (const part of message.parts) found.push(part);
  return found;
}

export const systemText = (messages: Message[] | undefined): string | undefined =>
  textOf(partsFrom(messages, "system"));
export const assistantText = (messages: Message[] | undefined): string | undefined =>
  textOf(partsFrom(messages, "assistant"));

/** Input is often the whole history; the user's text is its last user message. */
export const userText = (messages: Message[] | undefined): string | undefined =>
  textOf(messages?.findLast(({ role, parts }) => role === "user" && textOf(parts))?.parts);

/** Output can be a whole thread, or one message that holds every step. The answer is the text that closes it. */
export function closingText(messages: Message[] | undefined): string | undefined {
  const last = messages?.at(-1);
  if (last?.role !== "assistant") return undefined;
  return textOf(last.parts.slice(last.parts.findLastIndex(({ type }) => type !== "text") + 1));
}

export const requestsIn = (messages: Message[] | undefined): ToolRequest[] =>
  partsFrom(messages, "assistant").filter((part) => part.type === "request");

export const repliesIn = (messages: Message[] = []): ToolReply[] =>
  messages.flatMap(({ parts }) => parts.filter((part) => part.type === "reply"));

/** The calls that a model's answer leaves to the application, which are all but those that the provider ran. */
export function openRequests(output: Message[] | undefined): ToolRequest[] {
  const requests = requestsIn(output);
  if (requests.length === 0) return requests;
  const answered = new Set(repliesIn(output).map(({ id }) => id));
  return requests.filter(({ id, isHosted }) => !isHosted && !answered.has(id));
}

/** What a model's answer tells the user; undefined where it asks for tools. */
export function answerIn(output: Message[] | undefined): string | undefined {
  if (requestsIn(output).length === 0) return assistantText(output);
  return openRequests(output).length === 0 ? closingText(output) : undefined;
}

/** The end of a history: the model's latest message and the replies to it. Earlier turns lie before that. */
export function latestRound(messages: Message[] = []): { requests: ToolRequest[]; replies: ToolReply[] } {
  const end = messages.findLastIndex(({ role }) => role === "assistant") + 1;
  const start = messages.slice(0, end).findLastIndex(({ role }) => role !== "assistant") + 1;
  return { requests: requestsIn(messages.slice(start, end)), replies: repliesIn(messages.slice(end)) };
}

export const endsWithReply = (messages: Message[] | undefined): boolean =>
  messages?.at(-1)?.parts.some(({ type }) => type === "reply") ?? false;
