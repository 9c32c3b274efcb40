// The messages and tools that TRL's formats are made of, and that the others adapt.

import { readDefinition } from "../../../analysis/tool-text.ts";
import type { ToolDefinition } from "../../../api/profile.ts";
import type { Trajectory } from "../../../api/turns.ts";
import type { JsonObject } from "../../../lib/json.ts";
import type { Sample } from "./format.ts";
import type { Round } from "./rounds.ts";

export interface ChatMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: JsonObject } }[];
  tool_call_id?: string;
  name?: string;
}

export interface ChatTool {
  type: "function";
  function: ToolDefinition;
}

export const said = (role: ChatMessage["role"], content: string): ChatMessage => ({ role, content });

export const promptOf = ({ turn, history, input }: Sample): ChatMessage[] => [
  ...(turn.system_prompt ? [said("system", turn.system_prompt)] : []),
  ...history.flatMap((earlier) => [said("user", earlier.input), said("assistant", earlier.output)]),
  said("user", input),
];

export function messagesOf({ text, uses }: Round): ChatMessage[] {
  if (uses.length === 0) return [said("assistant", text)];
  const tool_calls = uses.map(({ id, call, arguments: given }) => ({
    id,
    type: "function" as const,
    function: { name: call.name, arguments: given },
  }));
  return [
    { ...said("assistant", text), tool_calls },
    ...uses.map(({ id, call, reply }) => ({ ...said("tool", reply ?? ""), tool_call_id: id, name: call.name })),
  ];
}

export const completionOf = ({ rounds }: Sample): ChatMessage[] => rounds.flatMap(messagesOf);

/** A correction is of the answer alone, so the tool calls before it belong to the prompt. */
export function beforeAnswer(sample: Sample): { prompt: ChatMessage[]; answer: ChatMessage[] } {
  const completion = completionOf(sample);
  return { prompt: [...promptOf(sample), ...completion.slice(0, -1)], answer: completion.slice(-1) };
}

/** Null when the turn has no tools or their definitions were not captured. */
export function toolsOf({ tool_definitions }: Trajectory): ChatTool[] | null {
  const tools = tool_definitions
    ?.flatMap(readDefinition)
    .map((tool): ChatTool => ({ type: "function", function: tool }));
  return tools?.length ? tools : null;
}
