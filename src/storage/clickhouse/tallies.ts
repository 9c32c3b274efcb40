// The sums of analysis/counters.ts, counted in ClickHouse from the turns that match a filter.
import { sql } from "kysely";
import { type Metric, mergeTallies, type Tally } from "../../analysis/counters.ts";
import { HOUR } from "../../lib/time.ts";
import { OUTCOMES, type Outcome } from "../../model/outcome.ts";
import type { Warehouse } from "../warehouse.ts";
import type { ClickHouse, Sql } from "./client.ts";
import type { CallKind } from "./turn-row.ts";
import { matching } from "./turns.ts";

type Group = { agent: string; period?: number; count: number; duration: number };
type Counted = Omit<Group, "duration"> & Tally;

/** `place` is what to group by besides the metrics' own labels, and `where` which turns count. */
type Count = (clickhouse: ClickHouse, place: Sql, where: Sql, metrics: Metric[]) => Promise<Counted[]>;

type TurnGroup = Group & { outcome: Outcome } & Record<
    "latency_bucket" | "has_input" | "has_output" | "input" | "output" | Outcome,
    number
  >;

const tallyOf = (group: Group, metric: Metric, label: string, own?: Partial<Tally>): Counted => {
  const { agent, period, count, duration } = group;
  return { agent, period, metric, name: "", label, count, total: duration, ...own };
};

/** Its tool calls have no names, which spares reading them one by one. */
const countTurns: Count = async (clickhouse, place, where, metrics) => {
  const details = metrics.every((metric) => metric === "turn")
    ? sql``
    : sql`, latency_bucket, has_input, has_output, sum(input_tokens) as input, sum(output_tokens) as output,
        sum(ok_calls) as ok, sum(failed_calls) as failed, sum(unknown_calls) as unknown`;
  const groups = await clickhouse.rows<TurnGroup>(sql`
    select ${place} outcome, count() as count, sum(duration_ms) as duration ${details}
    from spanwheel_turns where ${where} group by all`);
  return groups.flatMap((group) => [
    tallyOf(group, "turn", group.outcome),
    tallyOf(group, "turn_latency", String(group.latency_bucket)),
    ...(group.has_input ? [tallyOf(group, "tokens", "input", { total: group.input })] : []),
    ...(group.has_output ? [tallyOf(group, "tokens", "output", { total: group.output })] : []),
    ...OUTCOMES.flatMap((label) =>
      group[label] ? tallyOf(group, "tool", label, { count: group[label], total: 0 }) : [],
    ),
  ]);
};

const countCalls: Count = async (clickhouse, place, where) => {
  const groups = await clickhouse.rows<Group & { call: string }>(sql`
    select ${place} call, count() as count, sum(call_duration) as duration
    from spanwheel_turns array join call_kinds as call, call_durations as call_duration where ${where} group by all`);
  return groups.flatMap((group) => {
    const [name, outcome, bucket, errorKind] = JSON.parse(group.call) as CallKind;
    return [
      tallyOf(group, "tool", outcome, { name, total: 0 }),
      ...(bucket === null ? [] : [tallyOf(group, "tool_latency", bucket, { name })]),
      ...(errorKind === null ? [] : [tallyOf(group, "tool_error", errorKind, { name, total: 0 })]),
    ];
  });
};

const COUNTS: Record<Metric, Count> = {
  turn: countTurns,
  turn_latency: countTurns,
  tokens: countTurns,
  tool: countCalls,
  tool_latency: countCalls,
  tool_error: countCalls,
};

export const talliesIn =
  (clickhouse: ClickHouse): Warehouse["tallies"] =>
  async (metrics, filter, grain, by) => {
    const places = { agent: sql`agent,`, start: sql`intDiv(hour, toUInt32(${grain / HOUR})) as period,` };
    const counts = Map.groupBy(metrics, (metric) =>
      by === "start" && metric === "tool" ? countTurns : COUNTS[metric],
    );
    const counted = await Promise.all(
      [...counts].map(async ([count, some]) => {
        const all = await count(clickhouse, by ? places[by] : sql``, matching([filter]), some);
        return all.filter(({ metric }) => some.includes(metric));
      }),
    );
    const tallies = counted.flat().map(({ period = 0, ...tally }) => ({ ...tally, start: period * grain }));
    return mergeTallies(tallies, (tally) => by && tally[by]);
  };
