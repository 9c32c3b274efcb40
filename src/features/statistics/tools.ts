import type { Metric, Tally } from "../../analysis/counters.ts";
import type { Outcome } from "../../model/outcome.ts";
import type { StatsFilter, StatsStore } from "../../storage/span-store.ts";

export type OutcomeCounts = Record<Outcome, number>;

export interface Latency {
  mean: number;
  p50: number;
  p95: number;
}

export interface ErrorKind {
  /** Its title. */
  kind: string;
  count: number;
}

export interface ToolStatistics extends OutcomeCounts {
  name: string;
  calls: number;
  latency_ms: Latency | null;
  /** The commonest first. Their counts add up to `failed`. */
  errors: ErrorKind[];
}

export const ofMetric = <T extends Tally>(tallies: T[], metric: Metric): T[] =>
  tallies.filter((tally) => tally.metric === metric);

export function outcomeCounts(tallies: Tally[]): OutcomeCounts {
  const counts = { ok: 0, failed: 0, unknown: 0 };
  for (const { label, count } of tallies) counts[label as Outcome] += count;
  return counts;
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

/** Tools ranked by failures. */
export async function toolStatistics(stats: StatsStore, filter: StatsFilter): Promise<ToolStatistics[]> {
  const tallies = await stats.totals(["tool", "tool_latency", "tool_error"], filter);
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
