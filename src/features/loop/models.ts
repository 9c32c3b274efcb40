import type { Run } from "../../api/rollouts.ts";
import { asObject, type JsonObject, parseEmbedded } from "../../lib/json.ts";
import { type ChatEndpoint, complete } from "./chat-client.ts";

export interface ChatMessage {
  role: "system" | "user";
  content: string;
}

export interface ChatReply {
  text: string;
  usage: Run["usage"];
  /** Of the model, where its price depends on that. */
  provider?: string;
}

/** A model that judges, reflects or drafts. */
export interface ChatModel {
  /** As the price list names it. */
  name: string;
  /** Changes whenever the same messages could get another kind of answer. */
  fingerprint: string;
  /** `schema` is the JSON Schema of the reply, for a model that can keep to one. */
  complete(
    messages: ChatMessage[],
    options: { seed: number; signal?: AbortSignal; schema?: JsonObject },
  ): Promise<ChatReply>;
}

export interface OpenAiModelOptions extends ChatEndpoint {
  /** The endpoint's own default when left out. */
  temperature?: number;
}

/** A model on any OpenAI-compatible endpoint. */
export function openAiModel({ temperature, ...endpoint }: OpenAiModelOptions): ChatModel {
  return {
    name: endpoint.model,
    fingerprint: JSON.stringify([endpoint.baseUrl, endpoint.model, temperature]),
    complete(messages, { seed, signal, schema }) {
      const response_format = schema && ({ type: "json_schema", json_schema: { name: "reply", schema } } as const);
      return complete(endpoint, { messages, seed, temperature, response_format }, signal);
    },
  };
}

const MAX_BRACES_TRIED = 50;

/** The last JSON object in a reply that has `field`. A server without structured output lets prose surround it. */
export function jsonIn(text: string, field: string): JsonObject {
  const answer = text.replace(/^\s*<think>[\s\S]*?<\/think>/, "");
  const places = (brace: RegExp): number[] => [...answer.matchAll(brace)].map(({ index }) => index).toReversed();
  const ends = places(/\}/g).slice(0, MAX_BRACES_TRIED);
  const starts = places(/\{\s*"/g).filter((start) => start < answer.lastIndexOf(`"${field}"`));
  for (const start of starts.slice(0, MAX_BRACES_TRIED)) {
    for (const end of ends) {
      const found = asObject(parseEmbedded(answer.slice(start, end + 1)));
      if (found && Object.hasOwn(found, field)) return found;
    }
  }
  throw new Error(text.trim() ? `the model did not answer with a JSON object of ${field}` : "the model gave no text");
}
