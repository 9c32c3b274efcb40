import type { Run } from "../../api/rollouts.ts";

export interface ChatMessage {
  role: "system" | "user";
  content: string;
}

export interface ChatReply {
  text: string;
  usage: Run["usage"];
}

/** A model that judges, reflects or drafts. */
export interface ChatModel {
  /** As the price list names it. */
  name: string;
  /** Changes whenever the same messages could get another kind of answer. */
  fingerprint: string;
  complete(messages: ChatMessage[], options: { seed: number; signal?: AbortSignal }): Promise<ChatReply>;
}

export interface OpenAiModelOptions {
  baseUrl: string;
  model: string;
  apiKey?: string;
  /** The endpoint's own default when left out. */
  temperature?: number;
  timeoutMs?: number;
}

/**
 * The client library adds headers from the environment, and from the machine, that are meant for OpenAI alone.
 * Only these are sent, and only to the address that was named.
 */
const fetchWithKey =
  (apiKey: string): typeof fetch =>
  (url, request) =>
    fetch(url, {
      ...request,
      headers: { accept: "application/json", "content-type": "application/json", authorization: `Bearer ${apiKey}` },
      redirect: "manual",
    });

/** A model on any OpenAI-compatible endpoint. */
export function openAiModel(options: OpenAiModelOptions): ChatModel {
  const { baseUrl, model, apiKey, temperature, timeoutMs = 120_000 } = options;
  return {
    name: model,
    fingerprint: JSON.stringify([baseUrl, model, temperature]),
    async complete(messages, { seed, signal }) {
      const { APIError, OpenAI } = await import("openai");
      const key = apiKey || "none";
      const client = new OpenAI({
        baseURL: baseUrl,
        apiKey: key,
        fetch: fetchWithKey(key),
        // OPENAI_LOG would otherwise print users' messages.
        logLevel: "off",
        timeout: timeoutMs,
      });
      const { choices, usage } = await client.chat.completions
        .create({ model, messages, seed, temperature }, { signal })
        .catch((error) => {
          if (error instanceof APIError && error.status < 400)
            throw new Error(`${baseUrl} answered with a redirect, which is not followed; name the final address`);
          throw error;
        });
      const text = choices?.[0]?.message?.content;
      if (!text) throw new Error(`${model} gave no text`);
      return {
        text,
        usage: usage ? { input_tokens: usage.prompt_tokens, output_tokens: usage.completion_tokens } : null,
      };
    },
  };
}

/** The JSON object in a reply, which models often wrap in prose or a code fence. */
export function jsonIn(text: string): unknown {
  const answer = text.replace(/^\s*<think>[\s\S]*?<\/think>/, "");
  try {
    return JSON.parse(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1));
  } catch (cause) {
    throw new Error("the model did not answer with a JSON object", { cause });
  }
}
