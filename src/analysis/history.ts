// The conversation before a turn, as messages that any OpenAI-compatible model takes.
import type { ChatToolCall, HistoryMessage } from "../api/messages.ts";
import type { ToolCall } from "../api/turns.ts";
import { truncate } from "../lib/text.ts";
import { type Message, repliesIn, requestsIn, textOf } from "./content/messages.ts";
import { replyOf } from "./tool-text.ts";

export const MAX_HISTORY_LENGTH = 100_000;
const MAX_MESSAGE_LENGTH = 20_000;

type Use = Pick<ToolCall, "name" | "arguments"> & { reply: string | null };

const said = (role: "user" | "assistant", text: string | null | undefined): HistoryMessage[] =>
  text ? [{ role, content: text }] : [];

const shortened = (message: HistoryMessage): HistoryMessage => ({
  ...message,
  content: message.content && truncate(message.content, MAX_MESSAGE_LENGTH),
});

/** Recorded ids may be missing or repeat, and servers refuse a call without its reply. Some take only nine characters. */
function numberedCalls(): (text: string | undefined, uses: Use[]) => HistoryMessage[] {
  let count = 0;
  return (text, uses) => {
    if (uses.length === 0) return said("assistant", text);
    const tool_calls = uses.map(
      ({ name, arguments: given }): ChatToolCall => ({
        id: `call${String(++count).padStart(5, "0")}`,
        type: "function",
        function: { name, arguments: JSON.stringify(given ?? {}) },
      }),
    );
    const replies = uses.map(
      ({ reply }, at): HistoryMessage => ({ role: "tool", content: reply ?? "", tool_call_id: tool_calls[at]?.id }),
    );
    return [{ role: "assistant", content: text ?? null, tool_calls }, ...replies];
  };
}

/** The newest whole turns that fit. */
function withinLimit(whole: HistoryMessage[]): HistoryMessage[] {
  const history = whole.map(shortened);
  let [length, start] = [1, history.length];
  for (let at = history.length - 1; at >= 0; at--) {
    length += JSON.stringify(history[at]).length + 1;
    if (length > MAX_HISTORY_LENGTH) break;
    if (at === 0 || history[at]?.role === "user") start = at;
  }
  return history.slice(start);
}

/** Leaves out system messages, and replies to no call. */
export function historyFrom(before: Message[]): HistoryMessage[] {
  const withCalls = numberedCalls();
  return before.flatMap((message, at) => {
    if (message.role === "user") return said("user", textOf(message.parts));
    if (message.role !== "assistant") return [];
    const requests = requestsIn([message]);
    let end = at + 1;
    while (requests.length > 0 && end < before.length && repliesIn(before.slice(end, end + 1)).length > 0) end++;
    const replies = repliesIn(before.slice(at, end));
    const uses = requests.map(({ id, name, arguments: given }, position) => {
      const reply = (id && replies.find((one) => one.id === id)) || replies[position];
      return { name, arguments: given, reply: replyOf({ result: reply?.result() }) };
    });
    return withCalls(textOf(message.parts), uses);
  });
}

/** All that a model was sent before the user's last message, which is exactly what the agent knew. */
export function historyIn(sent: Message[] = []): HistoryMessage[] {
  const asked = sent.findLastIndex(({ role, parts }) => role === "user" && textOf(parts));
  return withinLimit(historyFrom(sent.slice(0, Math.max(0, asked))));
}

/** For an agent whose model calls do not show their messages. */
export function historyOfTurns(
  turns: { input: string | null; output: string | null; calls: ToolCall[] }[],
): HistoryMessage[] {
  const withCalls = numberedCalls();
  return withinLimit(
    turns.flatMap(({ input, output, calls }) => [
      ...said("user", input),
      ...calls.flatMap((call) => withCalls(undefined, [{ ...call, reply: replyOf(call) }])),
      ...said("assistant", output),
    ]),
  );
}
