import { formatCost } from "../lib/money.ts";
import type { QuestionsView } from "./questions.ts";

export function describeSpent({ spent, max_calls_per_day, max_cost_per_day }: QuestionsView): string {
  const { calls, cost_usd, unpriced_calls } = spent;
  const limit = max_cost_per_day === null ? "" : ` of ${formatCost(max_cost_per_day)}`;
  const unpriced = unpriced_calls > 0 ? `, and ${unpriced_calls} without a price` : "";
  const cost =
    calls > 0 && unpriced_calls === calls ? "at no known price" : `${formatCost(cost_usd)}${limit}${unpriced}`;
  return `Spent today (UTC): ${calls} of ${max_calls_per_day} calls, ${cost}.`;
}
