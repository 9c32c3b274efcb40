import { Refusal } from "../domain/errors.ts";
import { DAY, HOUR, isoOf } from "../domain/time.ts";
import type { Metric, Tally } from "./counters.ts";
import { type Latency, latencyOf, type OutcomeCounts, ofMetric, outcomeCounts } from "./statistics.ts";
import type { StatsFilter, StatsStore, TrajectoryStores } from "./stores.ts";
import type { Usage } from "./trajectory.ts";

const MAX_PERIODS = 62;
const GRAINS = [HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];
const METRICS: Metric[] = ["turn", "turn_latency", "tokens", "tool"];

export interface Figures {
  turns: OutcomeCounts;
  tool_calls: OutcomeCounts;
  latency_ms: Latency | null;
  usage: Usage;
}

export interface Period extends Figures {
  from: string;
  to: string;
}

export interface ReleaseChange {
  agent: string;
  at: string;
  /** Null for a return to no release. */
  release_id: string | null;
}

export interface Overview extends Period {
  period_ms: number;
  /** Without gaps. Periods are aligned in UTC, so the first and the last may be short. */
  periods: Period[];
  release_changes: ReleaseChange[];
}

function figuresOf(tallies: Tally[]): Figures {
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

/** The whole hours that the filter touches; without `from`, since the day of the first turn. */
async function hoursOf(stats: StatsStore, filter: StatsFilter): Promise<[from: number, to: number]> {
  const to = Math.ceil((filter.to?.getTime() ?? Date.now()) / HOUR) * HOUR;
  const from =
    filter.from?.getTime() ??
    (await stats.series(["turn"], { ...filter, to: new Date(to) }, DAY))[0]?.start ??
    to - DAY;
  if (from >= to || from < 0)
    throw new Refusal("invalid", "from must lie between 1970 and to, which is now by default");
  return [Math.floor(from / HOUR) * HOUR, to];
}

export async function overview({ stats, rules }: TrajectoryStores, filter: StatsFilter): Promise<Overview> {
  const [from, to] = await hoursOf(stats, filter);
  const finest = (to - from) / (MAX_PERIODS - 1);
  const grain = GRAINS.find((size) => size >= finest) ?? Math.ceil(finest / DAY) * DAY;
  const range = { ...filter, from: new Date(from), to: new Date(to) };
  const [series, totals, { activations }] = await Promise.all([
    stats.series(METRICS, range, grain),
    stats.totals(METRICS, range),
    rules.current(),
  ]);

  const byStart = Map.groupBy(series, ({ start }) => start);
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
  return { from: isoOf(from), to: isoOf(to), ...figuresOf(totals), period_ms: grain, periods, release_changes };
}
