import { type Metric, mergeTallies, type Tally } from "../../analysis/counters.ts";
import { costOf, latencyOf, ofMetric, outcomeCounts } from "../../analysis/statistics.ts";
import type { Overview, Period } from "../../api/statistics.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { isoOf } from "../../lib/time.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { timelineOf } from "./periods.ts";

const METRICS: Metric[] = ["turn", "turn_latency", "tokens", "cost", "tool"];

function figuresOf(tallies: Tally[]): Omit<Period, "from" | "to"> {
  const tokens = (direction: string): number | null => {
    const reported = ofMetric(tallies, "tokens").filter(({ label }) => label === direction);
    return reported.length > 0 ? reported.reduce((sum, { total }) => sum + total, 0) : null;
  };
  return {
    turns: outcomeCounts(ofMetric(tallies, "turn")),
    tool_calls: outcomeCounts(ofMetric(tallies, "tool")),
    latency_ms: latencyOf(ofMetric(tallies, "turn_latency")),
    usage: { input_tokens: tokens("input"), output_tokens: tokens("output") },
    ...costOf(tallies),
  };
}

export async function overview({ stats, rules }: TrajectoryStores, filter: TurnFilter): Promise<Overview> {
  const { from, to, grain, placeOf, ...timeline } = await timelineOf(stats, filter);
  const [series, { activations }] = await Promise.all([stats.series(METRICS, filter, grain), rules.current()]);
  const byPlace = Map.groupBy(series, ({ start }) => placeOf(start));
  const periods = timeline.periods.map((bounds, place) => ({ ...bounds, ...figuresOf(byPlace.get(place) ?? []) }));
  const release_changes = [...activations]
    .filter(([agent]) => (filter.agent ?? agent) === agent)
    .flatMap(([agent, moves]) => moves.map((move) => ({ agent, ...move })))
    .filter(({ at }) => at >= from && at < to)
    .sort((a, b) => a.at - b.at)
    .map(({ agent, at, release }) => ({ agent, at: isoOf(at), release_id: release?.id ?? null }));
  return {
    from: isoOf(from),
    to: isoOf(to),
    ...figuresOf(mergeTallies(series)),
    period_ms: grain,
    periods,
    release_changes,
  };
}
