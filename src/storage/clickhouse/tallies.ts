// The sums of analysis/counters.ts, counted in ClickHouse from the turns that match a filter.
import { sql } from "kysely";
import { type Metric, mergeTallies } from "../../analysis/counters.ts";
import { HOUR } from "../../lib/time.ts";
import type { GroupedTally, Warehouse } from "../warehouse.ts";
import type { ClickHouse, Sql } from "./client.ts";
import { matching } from "./turns.ts";

type Counted = Omit<GroupedTally, "start"> & { period: number };

/** `place` is what to group by besides the metric's own labels, and `where` which turns count. */
type Count = (clickhouse: ClickHouse, place: Sql, where: Sql, metrics: Metric[]) => Promise<Counted[]>;

type TurnGroup = Pick<Counted, "agent" | "period" | "count"> & { outcome: string; latency_bucket: number } & Record<
    "duration" | "has_input" | "has_output" | "input" | "output",
    number
  >;

const countTurns: Count = async (clickhouse, place, where, metrics) => {
  const details = metrics.every((metric) => metric === "turn")
    ? sql``
    : sql`, latency_bucket, has_input, has_output, sum(input_tokens) as input, sum(output_tokens) as output`;
  const groups = await clickhouse.rows<TurnGroup>(sql`
    select ${place} outcome, count() as count, sum(duration_ms) as duration ${details}
    from spanwheel_turns where ${where} group by all`);
  return groups.flatMap(({ agent, period, count, ...group }) => {
    const tally = (metric: Metric, label: string, total: number): Counted[] =>
      metrics.includes(metric) ? [{ agent, period, metric, name: "", label, count, total }] : [];
    return [
      ...tally("turn", group.outcome, group.duration),
      ...tally("turn_latency", String(group.latency_bucket), group.duration),
      ...(group.has_input ? tally("tokens", "input", group.input) : []),
      ...(group.has_output ? tally("tokens", "output", group.output) : []),
    ];
  });
};

/** Each of these metrics has a column of its name, with an entry for each call that counts. */
const countCalls =
  (metric: Metric, totals?: Sql): Count =>
  async (clickhouse, place, where) => {
    const groups = await clickhouse.rows<Counted & { call: string }>(sql`
      select ${place} call, count() as count ${totals ? sql`, sum(amount) as total` : sql``}
      from spanwheel_turns array join ${sql.ref(metric)} as call ${totals ? sql`, ${totals} as amount` : sql``}
      where ${where} group by all`);
    return groups.map(({ call, total = 0, ...group }) => {
      const [name, label] = JSON.parse(call) as [string, string];
      return { ...group, metric, name, label, total };
    });
  };

const COUNTS: Record<Metric, Count> = {
  turn: countTurns,
  turn_latency: countTurns,
  tokens: countTurns,
  tool: countCalls("tool"),
  tool_latency: countCalls("tool_latency", sql`tool_durations`),
  tool_error: countCalls("tool_error"),
};

export const talliesIn =
  (clickhouse: ClickHouse): Warehouse["tallies"] =>
  async (metrics, filter, grain, by) => {
    const places = { agent: sql`agent,`, start: sql`intDiv(hour, toUInt32(${grain / HOUR})) as period,` };
    const counts = Map.groupBy(metrics, (metric) => COUNTS[metric]);
    const counted = await Promise.all(
      [...counts].map(([count, some]) => count(clickhouse, by ? places[by] : sql``, matching([filter]), some)),
    );
    const tallies = counted.flat().map(({ period = 0, ...tally }) => ({ ...tally, start: period * grain }));
    return mergeTallies(tallies, (tally) => by && tally[by]);
  };
