// Token counts, however a library reports them, as one input and one output that include all their parts.

import { asInteger, asObject, type JsonObject } from "../lib/json.ts";
import { GEN_AI } from "../model/attributes.ts";
import type { Attributes } from "../otlp/span.ts";

/** The cache's counts are parts of the input, and reasoning is part of the output. */
export const TOKEN_FIELDS = [
  "inputTokens",
  "outputTokens",
  "cacheReadTokens",
  "cacheWriteTokens",
  "reasoningTokens",
] as const;
export type Tokens = Partial<Record<(typeof TOKEN_FIELDS)[number], number>>;

export const tokensOf = (counts: Tokens): Tokens =>
  Object.fromEntries(TOKEN_FIELDS.map((field) => [field, counts[field]]));

/** The names under which each count may stand, the surest first. */
export type TokenNames = Partial<Record<keyof Tokens | "total", string[]>>;
/** The parts that a library is known to leave out of its input and output. */
export interface LeftOut {
  cache?: boolean;
  reasoning?: boolean;
}

/** No call uses this many tokens, and sums of larger figures would overflow a database's integers. */
export const MAX_TOKENS = 1e10;

function countIn(get: (name: string) => unknown, names: string[] = []): number | undefined {
  for (const name of names) {
    const count = asInteger(get(name));
    if (count !== undefined && count >= 0 && count <= MAX_TOKENS) return count;
  }
  return undefined;
}

/** A part was also left out where it is larger than its whole, or where only adding it gives the stated total. */
function readTokens(get: (name: string) => unknown, names: TokenNames, leftOut: LeftOut = {}): Tokens {
  const [input, output, cacheReadTokens, cacheWriteTokens, reasoningTokens] = TOKEN_FIELDS.map((field) =>
    countIn(get, names[field]),
  );
  const [cached, reasoned] = [(cacheReadTokens ?? 0) + (cacheWriteTokens ?? 0), reasoningTokens ?? 0];
  const missing = cached + reasoned > 0 ? (countIn(get, names.total) ?? 0) - (input ?? 0) - (output ?? 0) : 0;
  const whole = (count: number | undefined, part: number, isLeftOut = false): number | undefined =>
    count !== undefined && (isLeftOut || part > count || missing === part || missing === cached + reasoned)
      ? count + part
      : count;
  return {
    inputTokens: whole(input, cached, leftOut.cache),
    outputTokens: whole(output, reasoned, leftOut.reasoning),
    cacheReadTokens,
    cacheWriteTokens,
    reasoningTokens,
  };
}

export const prefixed = (prefix: string, names: string): string[] => names.split(" ").map((name) => prefix + name);
const usage = (names: string): string[] => prefixed("gen_ai.usage.", names);

const GEN_AI_NAMES: Required<TokenNames> = {
  inputTokens: [GEN_AI.inputTokens, ...usage("prompt_tokens")],
  outputTokens: [GEN_AI.outputTokens, ...usage("completion_tokens")],
  cacheReadTokens: usage(
    "cache_read.input_tokens cache_read_input_tokens cache_read_tokens input_tokens.cached input_cached_tokens " +
      "cached_tokens cached_input_tokens details.cache_read_tokens details.cache_read_input_tokens",
  ),
  cacheWriteTokens: usage(
    "cache_creation.input_tokens cache_write.input_tokens cache_creation_input_tokens cache_write_input_tokens " +
      "cache_write_tokens input_tokens.cache_write details.cache_write_tokens details.cache_creation_input_tokens",
  ),
  reasoningTokens: usage(
    "reasoning.output_tokens reasoning_tokens output_tokens.reasoning details.reasoning_tokens details.thoughts_tokens",
  ),
  total: [...usage("total_tokens"), "llm.usage.total_tokens"],
};

/** Reads the GenAI conventions' counts, after a dialect's own names for them. */
export function tokenReader(own: TokenNames = {}): (attributes: Attributes, leftOut?: LeftOut) => Tokens {
  const names = Object.fromEntries(
    Object.entries(GEN_AI_NAMES).map(([field, known]) => [
      field,
      [...(own[field as keyof TokenNames] ?? []), ...known],
    ]),
  );
  return (attributes, leftOut) => readTokens((name) => attributes.get(name), names, leftOut);
}

const USAGE_NAMES: TokenNames = {
  inputTokens: prefixed("", "input input_tokens prompt_tokens promptTokens prompt_token_count"),
  outputTokens: prefixed("", "output output_tokens completion_tokens completionTokens candidates_token_count"),
  cacheReadTokens: prefixed("", "cache_read_input_tokens cached_tokens cached_content_token_count cache_read"),
  cacheWriteTokens: prefixed("", "cache_creation_input_tokens cache_creation"),
  reasoningTokens: prefixed("", "reasoning_tokens thoughts_token_count reasoning"),
  total: prefixed("", "total total_tokens totalTokens total_token_count"),
};

/** A provider's own usage object. Anthropic's, which has no total, leaves out the cache, and Gemini's the reasoning. */
export function tokensInUsage(stated: unknown, leftOut: LeftOut = {}): Tokens {
  const own = asObject(stated) ?? {};
  const details = Object.entries(own).flatMap(([name, value]) => (name.endsWith("_details") ? [asObject(value)] : []));
  const fields: JsonObject = Object.assign({}, ...details, own);
  const isAnthropic = "cache_read_input_tokens" in own && "input_tokens" in own && !("total_tokens" in own);
  return readTokens((name) => fields[name], USAGE_NAMES, {
    cache: leftOut.cache || isAnthropic,
    reasoning: leftOut.reasoning || "thoughts_token_count" in own,
  });
}
