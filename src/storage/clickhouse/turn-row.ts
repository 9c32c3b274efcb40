import type { Selectable } from "kysely";
import { counterChanges, type Metric } from "../../analysis/counters.ts";
import { HOUR } from "../../lib/time.ts";
import type { Tables } from "../tables.ts";
import { summaryOf } from "../traces/turn-rows.ts";

/** A row of `turns`, with what it adds to the statistics in columns that are quick to count. */
export function rowOf(turn: Selectable<Tables["turns"]>): object {
  const { trace_key, ...columns } = turn;
  const tallies = counterChanges([summaryOf(turn)], []).filter(({ grain }) => grain === HOUR);
  const of = (metric: Metric): typeof tallies => tallies.filter((tally) => tally.metric === metric);
  const [latency] = of("turn_latency");
  const [input, output] = ["input", "output"].map((side) => of("tokens").find(({ label }) => label === side));
  // A tool and its label are one string, by which ClickHouse groups several times faster.
  const calls = (metric: Metric): string[] =>
    of(metric).flatMap(({ name, label, count }) => Array(count).fill(JSON.stringify([name, label])));
  return {
    ...columns,
    duration_ms: latency?.total,
    latency_bucket: Number(latency?.label),
    has_input: input?.count ?? 0,
    has_output: output?.count ?? 0,
    input_tokens: input?.total ?? 0,
    output_tokens: output?.total ?? 0,
    tool: calls("tool"),
    tool_error: calls("tool_error"),
    tool_latency: calls("tool_latency"),
    tool_durations: of("tool_latency").flatMap(({ count, total }) => Array(count).fill(0).with(0, total)),
  };
}
