// What is kept of a turn's tool calls: enough to filter and count them.

import type { OutcomeCounts, ToolCall } from "../api/turns.ts";
import { storable, truncate } from "../lib/text.ts";
import type { Outcome } from "../model/outcome.ts";
import { errorKindOf } from "./error-kind.ts";

const MAX_TOOL_NAME_LENGTH = 128;
const MAX_MESSAGE_LENGTH = 240;
const MAX_UNFOLDED_CALLS = 200;

/** With `times` it stands for that many calls, and the duration is their mean. */
export type CallSummary = [
  tool: string,
  outcome: Outcome,
  durationMs: number | null,
  errorKind?: string | null,
  message?: string | null,
  times?: number,
];

/** Four buckets to a doubling: a bucket's mean is within 19% of any duration in it. */
export const latencyBucket = (milliseconds: number): string =>
  String(Math.ceil(Math.log2(Math.max(milliseconds, 0.125)) * 4) + 12);

/** Both ends of a long message, since a traceback names its error last. */
const excerptOf = (message: string): string =>
  storable(
    message.length <= MAX_MESSAGE_LENGTH
      ? message
      : truncate(message, MAX_MESSAGE_LENGTH / 2) + message.slice(-MAX_MESSAGE_LENGTH / 2),
  );

export function summariseCall(call: ToolCall): CallSummary {
  const tool = storable(truncate(call.name, MAX_TOOL_NAME_LENGTH));
  const duration = call.duration_ms === null ? null : Math.round(call.duration_ms * 1000) / 1000;
  if (call.outcome !== "failed") return [tool, call.outcome, duration];
  return [tool, call.outcome, duration, errorKindOf(call), call.error ? excerptOf(call.error.trim()) : null];
}

/** Joins a long turn's calls that count alike, so that its summary does not grow with it. */
export function foldCalls(calls: CallSummary[]): CallSummary[] {
  if (calls.length <= MAX_UNFOLDED_CALLS) return calls;
  const groups = Map.groupBy(calls, ([tool, outcome, duration, errorKind]) =>
    [tool, outcome, duration === null ? "" : latencyBucket(duration), errorKind].join("\0"),
  );
  return [...groups.values()].map((alike) => {
    const [tool, outcome, first, errorKind = null, message = null] = alike[0] as CallSummary;
    let [count, excess] = [0, 0];
    for (const [, , duration, , , times = 1] of alike) {
      count += times;
      // Summed as differences, equal durations keep their exact value, and so their bucket.
      excess += times * ((duration ?? 0) - (first ?? 0));
    }
    return [tool, outcome, first === null ? null : first + excess / count, errorKind, message, count];
  });
}

export function countCalls(calls: CallSummary[], counts = { ok: 0, failed: 0, unknown: 0 }): OutcomeCounts {
  for (const [, outcome, , , , times = 1] of calls) counts[outcome] += times;
  return counts;
}
