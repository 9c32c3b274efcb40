import type { Usage } from "./turns.ts";

/** Such as "1,000 in (900 cached), 50 out (40 reasoning)". */
export function usageText(usage: Usage): string {
  const count = (tokens: number | null): string => tokens?.toLocaleString("en") ?? "?";
  const parts = (named: Record<string, number | null>): string => {
    const stated = Object.entries(named).flatMap(([name, tokens]) => (tokens ? [`${count(tokens)} ${name}`] : []));
    return stated.length > 0 ? ` (${stated.join(", ")})` : "";
  };
  const cache = parts({ cached: usage.cache_read_tokens, "written to cache": usage.cache_write_tokens });
  const reasoning = parts({ reasoning: usage.reasoning_tokens });
  return `${count(usage.input_tokens)} in${cache}, ${count(usage.output_tokens)} out${reasoning}`;
}
