import type { ModelCall, SubAgent, ToolCall, Trajectory } from "../../api/turns.ts";
import { asDisplayText } from "../lib/format.ts";

const INCOMPLETE_POLL_MS = 5000;

/** A turn that is still running sends its top span last. */
export const pollWhileIncomplete = (turn: Trajectory | undefined): number | false =>
  turn?.complete === false && INCOMPLETE_POLL_MS;

export type Step = { key: string; title: string } & (
  | ({ role: "model" } & ModelCall)
  | ({ role: "tool" } & ToolCall)
  | ({ role: "agent" } & SubAgent)
);

/** A turn's model calls, tool calls and sub-agents in the order that they started. */
export function stepsOf({ model_calls, tool_calls, sub_agents }: Trajectory): Step[] {
  const steps: Step[] = [
    ...model_calls.map(
      (call, index): Step => ({
        ...call,
        role: "model",
        key: call.span_id ?? `model ${index}`,
        title: call.model ?? "model",
      }),
    ),
    ...sub_agents.map(
      (call, index): Step => ({
        ...call,
        role: "agent",
        key: call.span_id ?? `agent ${index}`,
        title: call.name ?? "sub-agent",
      }),
    ),
    ...tool_calls.map(
      (call, index): Step => ({ ...call, role: "tool", key: call.span_id ?? `tool ${index}`, title: call.name }),
    ),
  ];
  return steps.sort((a, b) => Date.parse(a.started_at) - Date.parse(b.started_at));
}

export function searchTextOf(step: Step): string {
  const content =
    step.role === "tool" ? [step.arguments, step.result] : [step.role === "agent" ? step.input : null, step.output];
  return [step.title, step.error, ...content].map((value) => asDisplayText(value ?? "")).join("\n");
}

export const hasWords = (text: string, words: string): boolean => {
  const lowered = text.toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lowered.includes(word));
};
