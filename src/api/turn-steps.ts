// A turn as both its page and the command show it.
import type { ModelCall, SubAgent, ToolCall, Trajectory, Usage } from "./turns.ts";

type Call = ({ role: "model" } & ModelCall) | ({ role: "tool" } & ToolCall) | ({ role: "agent" } & SubAgent);
/** `key` is the span's id, where it has one. */
export type Step = Call & { key: string; title: string };

const keyed = (call: Call, title: string, index: number): Step => ({
  ...call,
  title,
  key: call.span_id ?? `${call.role} ${index}`,
});

/** A turn's model calls, tool calls and sub-agents in the order that they started. */
export function stepsOf({ model_calls, tool_calls, sub_agents }: Trajectory): Step[] {
  return [
    ...model_calls.map((call, index) => keyed({ ...call, role: "model" }, call.model ?? "model", index)),
    ...sub_agents.map((call, index) => keyed({ ...call, role: "agent" }, call.name ?? "sub-agent", index)),
    ...tool_calls.map((call, index) => keyed({ ...call, role: "tool" }, call.name, index)),
  ].sort((a, b) => Date.parse(a.started_at) - Date.parse(b.started_at));
}

/** Such as "1,000 in (900 cached), 50 out (40 reasoning)". */
export function usageText(usage: Usage): string {
  const count = (tokens: number | null): string => tokens?.toLocaleString("en") ?? "?";
  const parts = (named: Record<string, number | null>): string => {
    const stated = Object.entries(named).flatMap(([name, tokens]) => (tokens ? [`${count(tokens)} ${name}`] : []));
    return stated.length > 0 ? ` (${stated.join(", ")})` : "";
  };
  const cache = parts({ cached: usage.cache_read_tokens, "written to cache": usage.cache_write_tokens });
  const reasoning = parts({ reasoning: usage.reasoning_tokens });
  return `${count(usage.input_tokens)} in${cache}, ${count(usage.output_tokens)} out${reasoning}`;
}
