import type { Compared, Figures, Interval } from "../../../api/slices.ts";
import type { Cost } from "../../../api/statistics.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { formatCost } from "../../../lib/money.ts";
import type { Cell } from "../../../lib/terminal/output.ts";

export const costText = ({ cost_usd, unpriced_turns }: Cost): string =>
  formatCost(cost_usd) + (cost_usd !== null && unpriced_turns > 0 ? ` + ${unpriced_turns} unpriced` : "");

export const minuteText = (time: string): string => `${time.slice(0, 16)}Z`;

export const FIGURE_HEADERS = [
  "TURNS",
  "FAILED",
  "CALLS",
  "FAILED CALLS",
  "WITH FINDINGS",
  "COST",
  "REWARD",
  "P50",
  "P95",
];

export const figureCells = (figures: Figures): Cell[] => [
  figures.turns,
  figures.failed,
  figures.tool_calls,
  figures.failed_tool_calls,
  figures.turns_with_findings,
  costText(figures),
  figures.mean_reward?.toFixed(2),
  formatDuration(figures.p50_ms),
  formatDuration(figures.p95_ms),
];

export const shareText = (share: number): string => `${(share * 100).toFixed(1)}%`;

export function intervalText(
  { value, low, high }: Interval | Compared["difference"],
  format: (value: number) => string,
): string | null {
  const signed = (number: number): string => (number < 0 ? `-${format(-number)}` : format(number));
  if (value === null) return null;
  return low === null || high === null ? signed(value) : `${signed(value)} (${signed(low)} to ${signed(high)})`;
}
