import type { TurnSummary } from "../../../analysis/summary.ts";
import type { HistoryMessage } from "../../../api/messages.ts";
import type { Message } from "../../../api/trainings.ts";
import { asObject, parseEmbedded } from "../../../lib/json.ts";
import { messagesOf, type Round } from "../../datasets/index.ts";
import { wireName } from "../../loop/index.ts";
import type { RecordedTurn, Recordings } from "../../tasks/index.ts";

/** Chat templates take a call's arguments as an object, and no null for a text. */
export const asMessage = ({ content, tool_calls, ...message }: HistoryMessage): Message => ({
  ...message,
  content: content ?? "",
  tool_calls: tool_calls?.map((call) => ({
    ...call,
    function: { name: wireName(call.function.name), arguments: asObject(parseEmbedded(call.function.arguments)) ?? {} },
  })),
});

export const learned = (message: Message): Message => ({ ...message, weight: 1 });

/** All that the model has seen when it starts on a request. */
export const openingOf = (system: string, history: HistoryMessage[], input: string): Message[] => [
  ...(system ? [{ role: "system", content: system } as const] : []),
  ...history.map(asMessage),
  { role: "user", content: input },
];

/** A step of the model and its tools' replies, under the names by which replay offers the tools. */
export const messagesIn = ({ uses, ...round }: Round): Message[] =>
  messagesOf({ ...round, uses: uses.map((use) => ({ ...use, call: { ...use.call, name: wireName(use.call.name) } })) });

/** The earlier turns of a conversation that a history can hold. */
export async function turnsInHistory(
  recordings: Recordings,
  { conversation_id, started_at }: RecordedTurn,
  history: HistoryMessage[] = [],
): Promise<TurnSummary[]> {
  const { length } = history.filter(({ role }) => role === "user");
  return conversation_id && length > 0 ? recordings.newest(length, { conversation_id, to: new Date(started_at) }) : [];
}
