import type { Usage } from "../api/turns.ts";
import type { Turn } from "./find-turns.ts";
import type { Node } from "./steps.ts";
import { TOKEN_FIELDS, type Tokens } from "./tokens.ts";

function add(sum: Tokens, tokens: Tokens | undefined): Tokens {
  for (const field of TOKEN_FIELDS) {
    const count = tokens?.[field];
    if (count !== undefined) sum[field] = (sum[field] ?? 0) + count;
  }
  return sum;
}

export function usageOf(tokens: Tokens): Usage | null {
  if (tokens.inputTokens === undefined && tokens.outputTokens === undefined) return null;
  return {
    input_tokens: tokens.inputTokens ?? null,
    output_tokens: tokens.outputTokens ?? null,
    cache_read_tokens: tokens.cacheReadTokens ?? null,
    cache_write_tokens: tokens.cacheWriteTokens ?? null,
    reasoning_tokens: tokens.reasoningTokens ?? null,
  };
}

/** Model calls are summed. An agent span repeats its calls' sum, so its figure counts only when they have none. */
export function turnUsage({ nodes, tops }: Turn): Usage | null {
  const totals = new Map<Node, Tokens>();
  const sum = (group: Node[]): Tokens => group.reduce((tokens: Tokens, node) => add(tokens, totals.get(node)), {});
  for (const node of nodes.toReversed()) {
    const { step } = node;
    const total = sum(node.children);
    if (step?.role === "model") add(total, step);
    else if (step?.role === "agent") for (const field of TOKEN_FIELDS) total[field] ??= step[field];
    totals.set(node, total);
  }
  return usageOf(sum(tops));
}
