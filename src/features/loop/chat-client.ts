// Calls to an OpenAI-compatible endpoint, whatever that server does not take and however busy it is.

import { setTimeout as sleep } from "node:timers/promises";
import { findProvider } from "@pydantic/genai-prices";
import type { APIError } from "openai";
import type { ChatCompletion, ChatCompletionCreateParamsNonStreaming } from "openai/resources/chat/completions";
import { readMessages, textOf } from "../../analysis/content/messages.ts";
import type { ChatToolCall } from "../../api/messages.ts";
import type { Run } from "../../api/rollouts.ts";
import type { Meter } from "../../model/usage.ts";

export interface ChatEndpoint {
  baseUrl: string;
  model: string;
  apiKey?: string;
  timeoutMs?: number;
  /** For a caller that counts its calls: a failure is neither tried again nor waited out. */
  once?: boolean;
  /** Carries the request in place of the network. */
  relay?: typeof fetch;
  /** Of the project that pays for the call. */
  meter?: Pick<Meter, "require" | "addModelTokens">;
}

export type ChatRequest = Omit<ChatCompletionCreateParamsNonStreaming, "model">;

export interface Completion {
  /** Empty if the model said nothing. */
  text: string;
  toolCalls: ChatToolCall["function"][];
  usage: Run["usage"];
  provider?: string;
}

/** As the price list names whoever is at this address. */
export const providerAt = (baseUrl: string): string | undefined => findProvider({ providerApiUrl: baseUrl })?.id;

/** A call works without these, and some servers refuse them. */
const OPTIONAL = ["seed", "response_format"] as const;
type Optional = (typeof OPTIONAL)[number];
const MAX_WAIT_MS = 600_000;
const MAX_WAITS = 5;

/** By address, model and key, so that each is found out once. */
const refusedBy = new Map<string, Optional[]>();

/**
 * The client library adds headers from the environment, and from the machine, that are meant for OpenAI alone.
 * Only these are sent, and only to the address that was named.
 */
export const fetchWithKey =
  (apiKey: string): typeof fetch =>
  (url, request) =>
    fetch(url, {
      ...request,
      headers: { accept: "application/json", "content-type": "application/json", authorization: `Bearer ${apiKey}` },
      redirect: "manual",
    });

/** The library tries three times, and ignores a `Retry-After` of over a minute. A rate limit can outlast both. */
function waitAfter({ status, code, headers }: APIError, waits: number): number | undefined {
  if (status !== 429 || code === "insufficient_quota" || waits >= MAX_WAITS) return undefined;
  const stated = headers?.get("retry-after") ?? "";
  const waitMs = stated ? Number(stated) * 1000 || Date.parse(stated) - Date.now() || 0 : 2000 * 2 ** waits;
  return waitMs <= MAX_WAIT_MS ? Math.max(0, waitMs) : undefined;
}

/** The option that a refusal names or, as not every server names it, the next one. */
function suspectIn({ status, message }: APIError, sent: Optional[]): Optional | undefined {
  return status === 400 || status === 422 ? (sent.find((name) => message.includes(name)) ?? sent.at(-1)) : undefined;
}

function completionOf({ choices, usage }: ChatCompletion, baseUrl: string): Completion {
  if (!Array.isArray(choices)) throw new Error(`${baseUrl} did not answer with a chat completion`);
  const { content, refusal, tool_calls } = choices[0]?.message ?? {};
  const parts = Array.isArray(content) && textOf(readMessages({ role: "assistant", content })?.[0]?.parts);
  const toolCalls = (tool_calls ?? []).flatMap((call) => ("function" in call ? call.function : []));
  return {
    text: (typeof content === "string" ? content : parts) || refusal || "",
    toolCalls: toolCalls.map(({ name, arguments: given }) => ({
      name,
      arguments: typeof given === "string" ? given : JSON.stringify(given ?? {}),
    })),
    usage: usage
      ? {
          input_tokens: usage.prompt_tokens,
          output_tokens: usage.completion_tokens,
          cache_read_tokens: usage.prompt_tokens_details?.cached_tokens,
          reasoning_tokens: usage.completion_tokens_details?.reasoning_tokens,
        }
      : null,
    provider: providerAt(baseUrl),
  };
}

/** Whatever a server leaves out, or says that is no count, is taken as none. */
const tokensIn = ({ usage }: ChatCompletion): number =>
  [usage?.prompt_tokens, usage?.completion_tokens].reduce<number>(
    (sum, count = 0) => sum + (Number.isInteger(count) && count > 0 && count < 2 ** 31 ? count : 0),
    0,
  );

export async function complete(
  endpoint: ChatEndpoint,
  request: ChatRequest,
  signal?: AbortSignal,
): Promise<Completion> {
  const { baseUrl, model, timeoutMs = 120_000, once, meter } = endpoint;
  await meter?.require("model_tokens");
  const { APIError, OpenAI } = await import("openai");
  const apiKey = endpoint.apiKey || "none";
  // OPENAI_LOG would otherwise print users' messages.
  const quiet = { logLevel: "off", fetch: endpoint.relay ?? fetchWithKey(apiKey) } as const;
  const client = new OpenAI({ baseURL: baseUrl, apiKey, timeout: timeoutMs, ...(once && { maxRetries: 0 }), ...quiet });
  const server = `${baseUrl} ${model} ${apiKey}`;
  const refused = [...(refusedBy.get(server) ?? [])];
  for (let waits = 0; ; ) {
    const body = { ...request, model, ...Object.fromEntries(refused.map((name) => [name, undefined])) };
    try {
      const answer = await client.chat.completions.create(body, { signal });
      refusedBy.set(server, refused);
      await meter?.addModelTokens(tokensIn(answer));
      return completionOf(answer, baseUrl);
    } catch (error) {
      if (!(error instanceof APIError)) throw error;
      if (error.status < 400)
        throw new Error(`${baseUrl} answered with a redirect, which is not followed; name the final address`);
      const sent = OPTIONAL.filter((name) => body[name] !== undefined);
      const [suspect, waitMs] = [suspectIn(error, sent), waitAfter(error, waits)];
      if (suspect) refused.push(suspect);
      else if (waitMs === undefined || once) throw error;
      else await sleep(waitMs, waits++, { signal });
    }
  }
}
