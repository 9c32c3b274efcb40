import type { HistoryMessage } from "../../../api/messages.ts";
import type { Message } from "../../../api/trainings.ts";
import { asObject, parseEmbedded } from "../../../lib/json.ts";

/** Chat templates take a call's arguments as an object, and no null for a text. */
export const asMessage = ({ content, tool_calls, ...message }: HistoryMessage): Message => ({
  ...message,
  content: content ?? "",
  tool_calls: tool_calls?.map((call) => ({
    ...call,
    function: { name: call.function.name, arguments: asObject(parseEmbedded(call.function.arguments)) ?? {} },
  })),
});

export const learned = (message: Message): Message => ({ ...message, weight: 1 });

/** All that the model has seen when it starts on a request. */
export const openingOf = (system: string, history: HistoryMessage[], input: string): Message[] => [
  ...(system ? [{ role: "system", content: system } as const] : []),
  ...history.map(asMessage),
  { role: "user", content: input },
];
