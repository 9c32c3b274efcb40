import { type Metric, mergeTallies, type Tally } from "../../analysis/counters.ts";
import { latencyOf, ofMetric, outcomeCounts } from "../../analysis/statistics.ts";
import type { Overview, Period } from "../../api/statistics.ts";
import type { TurnFilter } from "../../api/turns.ts";
import { Refusal } from "../../lib/errors.ts";
import { DAY, HOUR, isoOf } from "../../lib/time.ts";
import type { StatsStore, TrajectoryStores } from "../../storage/span-store.ts";

const MAX_PERIODS = 62;
const GRAINS = [HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];
const METRICS: Metric[] = ["turn", "turn_latency", "tokens", "tool"];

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
  };
}

/** Without `from`, since the day of the first turn; without `to`, until the end of this hour. */
async function boundsOf(stats: StatsStore, filter: TurnFilter): Promise<[from: number, to: number]> {
  const to = filter.to?.getTime() ?? (Math.floor(Date.now() / HOUR) + 1) * HOUR;
  const from =
    filter.from?.getTime() ?? (await stats.firstDay({ ...filter, to: new Date(to) })) ?? Math.max(0, to - DAY);
  if (from >= to || from < 0)
    throw new Refusal("invalid", "from must lie between 1970 and to, which is now by default");
  return [from, to];
}

export async function overview({ stats, rules }: TrajectoryStores, filter: TurnFilter): Promise<Overview> {
  const [from, to] = await boundsOf(stats, filter);
  const finest = (to - from) / (MAX_PERIODS - 1);
  const grain = GRAINS.find((size) => size >= finest) ?? Math.ceil(finest / DAY) * DAY;
  const [series, { activations }] = await Promise.all([stats.series(METRICS, filter, grain), rules.current()]);

  // Without `to`, turns from a clock that runs ahead count in the last period, since the list shows them too.
  const lastStart = Math.floor((to - 1) / grain) * grain;
  const byStart = Map.groupBy(series, ({ start }) => Math.min(start, lastStart));
  const periods: Period[] = [];
  for (let start = from - (from % grain); start < to; start += grain) {
    const bounds = { from: isoOf(Math.max(start, from)), to: isoOf(Math.min(start + grain, to)) };
    periods.push({ ...bounds, ...figuresOf(byStart.get(start) ?? []) });
  }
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
