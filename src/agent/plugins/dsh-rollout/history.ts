// A task's earlier messages as the log of a session that has had those turns. dsh reads a log, and runs none of it.
import { randomUUID } from "node:crypto";
import type { HistoryMessage } from "../../../api/messages.ts";
import type { JsonObject } from "../../../lib/json.ts";
import type { Message, Route, SessionEvent } from "../../../model/dsh/host.ts";
import type { SeedEvent } from "./host.ts";

const SEEN_BY_MODEL = new Set(["user/message", "assistant/message", "tool/result"]);
const NO_RESULT = "No result was recorded.";

type Place = { turn: number; step: number };

const blocksOf = (text: string | null): JsonObject[] => (text ? [{ type: "text", text }] : []);
const messageOf = (role: Message["role"], source: JsonObject, content: JsonObject[]): Message => ({
  id: randomUUID(),
  role,
  source,
  content,
});

export const userMessage = (text: string): Message => messageOf("user", { kind: "user" }, blocksOf(text));

/** Providers refuse a call without a result, so each gets one. */
function replyEvents(reply: HistoryMessage, results: HistoryMessage[], place: Place, route: Route): SessionEvent[] {
  const calls = (reply.tool_calls ?? []).map(({ id, function: { name, arguments: given } }) => ({
    id,
    name,
    arguments: given,
  }));
  const content = [...blocksOf(reply.content), ...calls.map((call) => ({ type: "tool-call", ...call }))];
  const source = { kind: "model", provider: route.provider, model: route.model };
  return [
    { type: "assistant/message", data: { ...place, message: messageOf("assistant", source, content) } },
    ...calls.flatMap(({ id: callId, ...call }) => {
      const text = results.find(({ tool_call_id }) => tool_call_id === callId)?.content ?? NO_RESULT;
      const result = { type: "tool-result", toolCallId: callId, content: blocksOf(text), isError: false };
      return [
        { type: "tool/call", data: { ...place, callId, ...call } },
        { type: "tool/result", data: { ...place, message: messageOf("user", { kind: "tool", callId }, [result]) } },
      ];
    }),
  ];
}

/** Cuts a list in front of each message that `opens` a part. */
function cutAt(messages: HistoryMessage[], opens: (message: HistoryMessage) => boolean): HistoryMessage[][] {
  const starts = messages.flatMap((message, at) => (at === 0 || opens(message) ? [at] : []));
  return starts.map((start, part) => messages.slice(start, starts[part + 1]));
}

/** A result without its call is left out, since providers refuse that too. */
function stepEvents([first, ...results]: HistoryMessage[], place: Place, route: Route): SessionEvent[] {
  if (!first || first.role === "tool" || !(first.content || first.tool_calls?.length)) return [];
  if (first.role === "assistant") return replyEvents(first, results, place, route);
  return [{ type: "user/message", data: { ...userMessage(first.content ?? "") } }];
}

export function seedOf(history: HistoryMessage[], route: Route): SeedEvent[] {
  const events = cutAt(history, ({ role }) => role === "user").flatMap((messages, turnsBefore): SessionEvent[] => {
    const turn = turnsBefore + 1;
    const steps = cutAt(messages, ({ role }) => role !== "tool").flatMap((said, stepsBefore) => {
      const place = { turn, step: stepsBefore + 1 };
      return [
        { type: "step/start", data: place },
        ...stepEvents(said, place, route),
        { type: "step/end", data: place },
      ];
    });
    return [
      { type: "turn/start", data: { turn } },
      ...steps,
      { type: "turn/end", data: { turn, reason: { kind: "completed" } } },
    ];
  });
  const time = Date.now();
  return events.map((event, seq) => ({
    ...event,
    seq,
    time,
    ...(SEEN_BY_MODEL.has(event.type) && { surfaceOp: "append" }),
  }));
}
