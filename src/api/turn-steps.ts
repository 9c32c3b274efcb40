// A turn as both its page and the command show it.
import type { OutcomeCounts, Step, Totals, Usage } from "./turns.ts";

export function titleOf(step: Step): string {
  if (step.role === "model") return step.model ?? "model";
  return step.name ?? "sub-agent";
}

export const stepCountOf = ({ model_calls, tool_calls: { ok, failed, unknown }, sub_agents }: Totals): number =>
  model_calls + ok + failed + unknown + sub_agents;

const count = (number: number | null): string => number?.toLocaleString("en") ?? "?";
const counted = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function parts(named: Record<string, number | null>): string {
  const stated = Object.entries(named).flatMap(([name, number]) => (number ? [`${count(number)} ${name}`] : []));
  return stated.length > 0 ? ` (${stated.join(", ")})` : "";
}

/** Such as " (1 failed, 2 unknown)", to follow a count of calls. */
export const mishapsText = ({ failed, unknown }: OutcomeCounts): string => parts({ failed, unknown });

/** Such as "3 model calls, 5 tool calls (1 failed), 1 sub-agent". */
export function callsText({ model_calls, tool_calls, sub_agents }: Totals): string {
  const tools = counted(tool_calls.ok + tool_calls.failed + tool_calls.unknown, "tool call") + mishapsText(tool_calls);
  const agents = sub_agents > 0 ? `, ${counted(sub_agents, "sub-agent")}` : "";
  return `${counted(model_calls, "model call")}, ${tools}${agents}`;
}

/** Such as "1,000 in (900 cached), 50 out (40 reasoning)". */
export function usageText(usage: Usage): string {
  const cache = parts({ cached: usage.cache_read_tokens, "written to cache": usage.cache_write_tokens });
  const reasoning = parts({ reasoning: usage.reasoning_tokens });
  return `${count(usage.input_tokens)} in${cache}, ${count(usage.output_tokens)} out${reasoning}`;
}
