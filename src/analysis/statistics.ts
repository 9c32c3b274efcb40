// The figures that the running sums of counters.ts give.
import type { Cost, Latency, ToolStatistics } from "../api/statistics.ts";
import type { OutcomeCounts } from "../api/turns.ts";
import type { Outcome } from "../model/outcome.ts";
import type { Metric, Tally } from "./counters.ts";

export const ofMetric = <T extends Tally>(tallies: T[], metric: Metric): T[] =>
  tallies.filter((tally) => tally.metric === metric);

export function outcomeCounts(tallies: Tally[]): OutcomeCounts {
  const counts = { ok: 0, failed: 0, unknown: 0 };
  for (const { label, count } of tallies) counts[label as Outcome] += count;
  return counts;
}

/** From the tallies of turns and of their cost. */
export function costOf(tallies: Tally[]): Cost {
  const sum = (metric: Metric, field: "count" | "total"): number =>
    ofMetric(tallies, metric).reduce((total, tally) => total + tally[field], 0);
  const priced = sum("cost", "count");
  // A running sum keeps the rounding of what was taken from it.
  return {
    cost_usd: priced > 0 ? Math.max(0, sum("cost", "total")) : null,
    unpriced_turns: sum("turn", "count") - priced,
  };
}

export function latencyOf(buckets: Tally[]): Latency | null {
  const ordered = buckets.toSorted((a, b) => Number(a.label) - Number(b.label));
  const calls = ordered.reduce((sum, { count }) => sum + count, 0);
  if (calls === 0) return null;
  const rounded = (milliseconds: number): number => Math.round(milliseconds * 1000) / 1000;
  const percentile = (share: number): number => {
    let below = 0;
    for (const { count, total } of ordered) {
      below += count;
      if (below >= share * calls) return rounded(total / count);
    }
    return 0;
  };
  const mean = rounded(ordered.reduce((sum, { total }) => sum + total, 0) / calls);
  return { mean, p50: percentile(0.5), p95: percentile(0.95) };
}

export const TOOL_METRICS: Metric[] = ["tool", "tool_latency", "tool_error"];

/** Tools ranked by failures, from the totals of `TOOL_METRICS`. */
export function rankTools(tallies: Tally[]): ToolStatistics[] {
  const tools = [...Map.groupBy(tallies, ({ name }) => name)].map(([name, ofTool]) => {
    const counts = outcomeCounts(ofMetric(ofTool, "tool"));
    const errors = ofMetric(ofTool, "tool_error")
      .map(({ label, count }) => ({ kind: label, count }))
      .sort((a, b) => b.count - a.count || a.kind.localeCompare(b.kind));
    return {
      name,
      ...counts,
      calls: counts.ok + counts.failed + counts.unknown,
      latency_ms: latencyOf(ofMetric(ofTool, "tool_latency")),
      errors,
    };
  });
  return tools.sort((a, b) => b.failed - a.failed || b.calls - a.calls || a.name.localeCompare(b.name));
}
