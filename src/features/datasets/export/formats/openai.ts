import { type ChatMessage, completionOf, promptOf, toolsOf } from "../chat.ts";
import { type Format, notPositive, rowEach } from "../format.ts";

/** Unlike TRL, OpenAI takes arguments as JSON text and no name on a tool's reply. */
function openAiMessage({ role, content, tool_calls, tool_call_id }: ChatMessage): object {
  if (!tool_calls) return { role, content, tool_call_id };
  const calls = tool_calls.map((call) => ({
    ...call,
    function: { name: call.function.name, arguments: JSON.stringify(call.function.arguments) },
  }));
  return { role, content: content || undefined, tool_calls: calls };
}

/** The reward says nothing about earlier answers, so they are context only. */
const untrained = (message: ChatMessage): object =>
  message.role === "assistant" ? { ...message, weight: 0 } : message;

export const openAiChat: Format = {
  screen: notPositive,
  rows: rowEach((sample) => ({
    messages: [...promptOf(sample).map(untrained), ...completionOf(sample).map(openAiMessage)],
    tools: toolsOf(sample.turn) ?? undefined,
  })),
};
