import { countCalls, latencyBucket } from "../../analysis/call-summary.ts";
import { summaryOf, type TurnRow } from "../traces/turn-rows.ts";

/** It is stored as one string of JSON, by which ClickHouse groups several times faster than by four columns. */
export type CallKind = [tool: string, outcome: string, latencyBucket: string | null, errorKind: string | null];

/** A row of `turns`, with what it adds to the statistics in columns that are quick to count. */
export function rowOf(turn: TurnRow): object {
  const { trace_key, ...columns } = turn;
  const { duration_ms, usage, calls } = summaryOf(turn);
  const { input_tokens = null, output_tokens = null } = usage ?? {};
  const { ok, unknown } = countCalls(calls);
  const each = calls.flatMap(([tool, outcome, duration, errorKind = null, , times = 1]) => {
    const kind: CallKind = [tool, outcome, duration === null ? null : latencyBucket(duration), errorKind];
    return Array.from({ length: times }, () => ({ kind: JSON.stringify(kind), duration: duration ?? 0 }));
  });
  return {
    ...columns,
    latency_bucket: Number(latencyBucket(duration_ms)),
    has_input: Number(input_tokens !== null),
    has_output: Number(output_tokens !== null),
    ok_calls: ok,
    unknown_calls: unknown,
    call_kinds: each.map(({ kind }) => kind),
    call_durations: each.map(({ duration }) => duration),
  };
}
