// A turn's model calls, tool calls and sub-agents in one order, and the cursors into it.
import type { ModelCall, SubAgent, ToolCall, Trajectory } from "../api/turns.ts";

type Roled = { role: "model"; call: ModelCall } | { role: "tool"; call: ToolCall } | { role: "agent"; call: SubAgent };
export type Entry = Roled & { key: string; start: number };

export function inStartOrder({ model_calls, tool_calls, sub_agents }: Trajectory): Entry[] {
  // A call without a span is numbered within its millisecond, so that its key outlasts the turn's growth.
  const spanless = new Map<number, number>();
  function placed(roled: Roled): Entry {
    const start = Date.parse(roled.call.started_at);
    if (roled.call.span_id === null) spanless.set(start, (spanless.get(start) ?? 0) + 1);
    return Object.assign(roled, { start, key: roled.call.span_id ?? `${start}-${spanless.get(start)}` });
  }
  return [
    ...model_calls.map((call) => placed({ role: "model", call })),
    ...sub_agents.map((call) => placed({ role: "agent", call })),
    ...tool_calls.map((call) => placed({ role: "tool", call })),
  ].sort((a, b) => a.start - b.start);
}

/** It names a step and not a position, since spans arrive in any order. */
export const cursorAt = ({ start, key }: Entry): string => `${start}.${key}`;

/** Where the cursor's step has gone, its millisecond is read again: a repeat is better than a gap. */
export function beyond(entries: Entry[], cursor: string, order: "oldest" | "newest"): Entry[] {
  const [time, key] = cursor.split(".");
  const start = Number(time);
  const at = entries.findIndex((entry) => entry.start === start && entry.key === key);
  if (at >= 0) return entries.slice(at + 1);
  return entries.filter((entry) => (order === "oldest" ? entry.start >= start : entry.start <= start));
}
