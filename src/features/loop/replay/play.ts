// Plays the agent for one task: its model decides, and recordings answer its calls.

import type { ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { replyOf } from "../../../analysis/tool-text.ts";
import type { HistoryMessage } from "../../../api/messages.ts";
import type { ToolDefinition } from "../../../api/profile.ts";
import type { Run, RunToolCall } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import { asObject, parseEmbedded } from "../../../lib/json.ts";
import { messageOf, truncate } from "../../../lib/text.ts";
import type { ChatRequest, Completion } from "../chat-client.ts";
import type { Stage } from "./stage.ts";

/** Beyond twice the calls that were recorded. */
const SPARE_CALLS = 15;
const NO_RECORDING = "No result is available for this call, and it has had no effect. Do not repeat it.";
const OVERFLOW = /context.(?:length|window|size)|maximum context|prompt is too long/i;

/** Servers take only such names, and a recording may have any. */
export const wireName = (name: string): string => name.replace(/[^\w-]/g, "_").slice(0, 64);

export const asTools = (tools: ToolDefinition[]): { type: "function"; function: ToolDefinition }[] =>
  tools.map((tool) => ({ type: "function", function: { ...tool, name: wireName(tool.name) } }));

const onWire = ({ tool_calls, ...message }: HistoryMessage): ChatCompletionMessageParam =>
  ({
    ...message,
    tool_calls: tool_calls?.map((call) => ({
      ...call,
      function: { ...call.function, name: wireName(call.function.name) },
    })),
  }) as ChatCompletionMessageParam;

function callOf({ tools, answer }: Stage, asked: Completion["toolCalls"][number]): RunToolCall {
  const name = tools.find((tool) => wireName(tool.name) === asked.name)?.name;
  const given = asObject(parseEmbedded(asked.arguments.trim() || "{}"));
  if (name && given) return { name, arguments: given, ...answer(name, given) };
  const error = name ? "Error: the arguments are not a JSON object" : "Error: there is no such tool";
  return {
    name: name ?? (truncate(String(asked.name), 128) || "unnamed"),
    arguments: given ?? asked.arguments,
    outcome: "failed",
    error,
  };
}

function usageOf(replies: Completion[]): Run["usage"] {
  const sum = (field: keyof NonNullable<Run["usage"]>): number | null => {
    const counts = replies.map(({ usage }) => usage?.[field]);
    return counts.every((count) => typeof count === "number") ? counts.reduce((a, b) => a + b, 0) : null;
  };
  return {
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
    cache_read_tokens: sum("cache_read_tokens") ?? undefined,
    reasoning_tokens: sum("reasoning_tokens") ?? undefined,
  };
}

/** Throws when the model's server fails, which is no fault of the agent's. */
export async function play(
  task: Task,
  stage: Stage,
  system: string,
  ask: (request: ChatRequest) => Promise<Completion>,
): Promise<Run> {
  const messages: HistoryMessage[] = [...(task.history ?? []), { role: "user", content: task.input }];
  const tools = asTools(stage.tools);
  const [tool_calls, replies] = [[] as RunToolCall[], [] as Completion[]];
  const ending = (output: string | null, error?: string): Run => ({
    output,
    outcome: error ? "failed" : "ok",
    error: error ?? null,
    tool_calls,
    usage: usageOf(replies),
  });
  while (tool_calls.length <= 2 * stage.recordedCalls + SPARE_CALLS) {
    let reply: Completion;
    try {
      const opening = system ? [{ role: "system", content: system } as const] : [];
      reply = await ask({ messages: [...opening, ...messages.map(onWire)], ...(tools.length > 0 && { tools }) });
    } catch (error) {
      if (OVERFLOW.test(messageOf(error))) return ending(null, truncate(messageOf(error), 500));
      throw error;
    }
    replies.push(reply);
    if (reply.toolCalls.length === 0) return ending(reply.text);
    const made = reply.toolCalls.map((asked) => {
      const call = callOf(stage, asked);
      return { call, id: `play${String(tool_calls.push(call)).padStart(5, "0")}` };
    });
    if (stage.endsUnrecorded && made.some(({ call }) => call.unrecorded)) return ending(reply.text || null);
    messages.push(
      {
        role: "assistant",
        content: reply.text || null,
        // A server that parses the history would refuse the model's own broken arguments.
        tool_calls: made.map(({ id, call }) => ({
          id,
          type: "function",
          function: { name: call.name, arguments: JSON.stringify(asObject(call.arguments) ?? {}) },
        })),
      },
      ...made.map(
        ({ id, call }): HistoryMessage => ({
          role: "tool",
          tool_call_id: id,
          content: call.unrecorded ? NO_RECORDING : (replyOf(call) ?? ""),
        }),
      ),
    );
  }
  return ending(null, `it had not answered after ${tool_calls.length} tool calls`);
}
