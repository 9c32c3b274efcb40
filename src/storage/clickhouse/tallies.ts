// The sums of analysis/counters.ts, counted in ClickHouse from the turns that match a filter.

import { sql } from "kysely";
import { type Metric, mergeTallies, type Tally } from "../../analysis/counters.ts";
import { HOUR } from "../../lib/time.ts";
import { OUTCOMES, type Outcome } from "../../model/outcome.ts";
import type { Sql } from "../syntax.ts";
import type { Warehouse } from "../warehouse.ts";
import type { ClickHouse } from "./client.ts";
import { IS_OUTDATED } from "./turn-outbox.ts";
import type { CallKind } from "./turn-row.ts";
import { matching } from "./turns.ts";

type Group = { agent: string; period?: number; sign: 1 | -1; count: number; duration: number };
type Counted = Pick<Group, "agent" | "period"> & Tally;

/** Runs a grouped query for the matching turns, given its own columns and what it joins. */
type Select = <Row>(columns: Sql, join?: Sql) => Promise<(Group & Row)[]>;
type Count = (select: Select) => Promise<Counted[]>;

type TurnGroup = { outcome: Outcome } & Record<
  "latency_bucket" | "has_input" | "has_output" | "input" | "output" | "priced" | "cost" | Outcome,
  number
>;

const tallyOf = (group: Group, metric: Metric, label: string, own: Partial<Tally> = {}): Counted => {
  const { agent, period, sign } = group;
  const { name = "", count = group.count, total = group.duration } = own;
  return { agent, period, metric, name, label, count: sign * count, total: sign * total };
};

/** Its tool calls have no names, which spares reading them one by one. */
const countTurns: Count = async (select) => {
  const groups = await select<TurnGroup>(sql`outcome, latency_bucket, has_input, has_output,
    sum(duration_ms) as duration, sum(input_tokens) as input, sum(output_tokens) as output,
    count(cost_usd) as priced, ifNull(sum(cost_usd), 0) as cost, sum(ok_calls) as ok, sum(failed_calls) as failed, sum(unknown_calls) as unknown`);
  return groups.flatMap((group) => [
    tallyOf(group, "turn", group.outcome),
    tallyOf(group, "turn_latency", String(group.latency_bucket)),
    ...(group.has_input ? [tallyOf(group, "tokens", "input", { total: group.input })] : []),
    ...(group.has_output ? [tallyOf(group, "tokens", "output", { total: group.output })] : []),
    tallyOf(group, "cost", "", { count: group.priced, total: group.cost }),
    ...OUTCOMES.flatMap((label) =>
      group[label] ? tallyOf(group, "tool", label, { count: group[label], total: 0 }) : [],
    ),
  ]);
};

const countCalls: Count = async (select) => {
  const groups = await select<{ call: string }>(
    sql`call, sum(call_duration) as duration`,
    sql`array join call_kinds as call, call_durations as call_duration`,
  );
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
  cost: countTurns,
  tool: countCalls,
  tool_latency: countCalls,
  tool_error: countCalls,
};

export const talliesIn =
  (clickhouse: ClickHouse): Warehouse["tallies"] =>
  async (metrics, filter, grain, by) => {
    const places = { agent: sql`agent,`, start: sql`intDiv(hour, toUInt32(${grain / HOUR})) as period,` };
    const select: Select = (columns, join = sql``) => {
      const part = (sign: Sql, where: Sql): Sql => sql`select ${sign} as sign, ${by ? places[by] : sql``} ${columns},
        count() as count from (select *, hour from spanwheel_turns where ${where}) ${join} group by all`;
      // Taking away the few outdated rows costs far less than testing every row.
      const where = matching([filter]);
      return clickhouse.rows(sql`${part(sql`1`, where)} union all ${part(sql`-1`, sql`${IS_OUTDATED} and ${where}`)}`);
    };
    const counts = Map.groupBy(metrics, (metric) =>
      by === "start" && metric === "tool" ? countTurns : COUNTS[metric],
    );
    const counted = await Promise.all(
      [...counts].map(async ([count, some]) => {
        const all = await count(select);
        return all.filter(({ metric }) => some.includes(metric));
      }),
    );
    const tallies = counted.flat().map(({ period = 0, ...tally }) => ({ ...tally, start: period * grain }));
    return mergeTallies(tallies, (tally) => by && tally[by]).filter(({ count }) => count > 0);
  };
