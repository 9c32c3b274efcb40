// Chat logs in the message formats of OpenAI and Anthropic: a row for each conversation, model call or message.
import { hash } from "node:crypto";
import { millisToHrTime } from "@opentelemetry/core";
import { requestsIn } from "../../../../analysis/content/messages.ts";
import { asObject, type JsonObject } from "../../../../lib/json.ts";
import { GEN_AI, OTEL } from "../../../../model/attributes.ts";
import { EVALUATION, evaluationAttributes, rootIdOf, spansItem, traceIdFrom } from "../build-spans.ts";
import type { Reader, RecordFormat } from "../record-format.ts";
import { numberOf, structureOf } from "../records/values.ts";
import { type Item, problem, type ReadOptions, skipped } from "../source.ts";
import { type ChatRow, isMessage, listIn, readRow } from "./chat-row.ts";
import { History } from "./history.ts";
import { isPrompt, messageJson, type Said, usageAttributes } from "./said.ts";
import { turnDrafts } from "./turn-spans.ts";

const RESOURCE = { [OTEL.serviceName]: "chat-log" };
const ROLES = new Set(["user", "assistant", "tool"]);
const MAX_LABEL_LENGTH = 256;
const MAX_MESSAGES = 50_000;
/** A row's other short values, such as a task's number, become attributes to filter by. */
const NOT_LABELS =
  /^(id|reward|model|system|instructions|prompt|input|output|response|completion|messages|user_?id)$|\./i;

interface Exchange {
  asked: Said[];
  steps: Said[];
}

function exchangesIn(said: Said[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const one of said) {
    if (exchanges.length === 0 || (isPrompt(one) && exchanges.at(-1)?.steps.length))
      exchanges.push({ asked: [], steps: [] });
    exchanges.at(-1)?.[isPrompt(one) ? "asked" : "steps"].push(one);
  }
  return exchanges;
}

/** A greeting before the user's first words is no turn, nor is what nobody answered. */
const isTurn = ({ asked, steps }: Exchange): boolean =>
  steps.some(({ role, isQuoted }) => role === "assistant" && !isQuoted) &&
  (asked.length > 0 || requestsIn(steps).length > 0);

const digestOf = (before: string, said: Said[]): string =>
  said.reduce((digest, one) => hash("sha256", digest + messageJson(one)), before);

/**
 * A turn is known by all that was said up to its end, so a conversation that has grown adds only its new turns. The rows
 * of one turn's calls agree up to its first answer.
 */
function digestsOf({ system = "", isCall }: ChatRow, exchanges: Exchange[]): string[] {
  let digest = system;
  return exchanges.map(({ asked, steps }) => {
    const opening = digestOf(digest, [...asked, ...steps.slice(0, 1)]);
    digest = digestOf(opening, steps.slice(1));
    return isCall ? opening : digest;
  });
}

const labelsIn = (row: JsonObject, content: boolean): JsonObject =>
  Object.fromEntries(
    Object.entries({ ...asObject(row.metadata), ...row })
      .filter(([name, value]) => !NOT_LABELS.test(name) && typeof value !== "object")
      .filter(([, value]) => typeof value !== "string" || (content && value.length <= MAX_LABEL_LENGTH))
      .map(([name, value]) => [`metadata.${name}`, value]),
  );

function itemsOf(row: JsonObject, { content }: ReadOptions): Item[] {
  const chat = readRow(row);
  const exchanges = exchangesIn(chat.said);
  const turns = exchanges.filter(isTurn);
  const items = chat.said.filter(({ role }) => !ROLES.has(role)).map(() => skipped("messages of an unknown role"));
  if (turns.length === 0) return [...items, skipped("conversations without an answer")];
  const digests = digestsOf(chat, exchanges);
  // Calls that name no conversation are in one if they begin alike.
  const conversationId = chat.conversationId ?? `chat-${digests.at(chat.isCall ? 0 : -1)?.slice(0, 16)}`;
  const stated = row.reward ?? asObject(row.metadata)?.reward ?? undefined;
  const reward = numberOf(/^(true|false)$/i.test(String(stated)) ? /t/i.test(String(stated)) : stated);
  const attributes = {
    ...labelsIn(row, content),
    [GEN_AI.conversationId]: conversationId,
    [OTEL.userId]: chat.userId,
    ...usageAttributes(turns.length === 1 ? chat.usage : undefined),
  };
  const history = new History();
  for (const [index, exchange] of exchanges.entries()) {
    const { system, tools } = chat;
    if (turns.includes(exchange)) {
      const traceId = traceIdFrom("chat", conversationId, digests[index]);
      const drafts = turnDrafts(
        { ...exchange, traceId, spanId: rootIdOf(traceId), history, system, tools, attributes },
        content,
      );
      const [root] = drafts;
      if (reward !== undefined && exchange === turns.at(-1)) {
        const said = evaluationAttributes({ name: "reward", value: reward });
        root.events = [{ name: EVALUATION, time: millisToHrTime(root.end), attributes: said }];
      }
      items.push({ ...spansItem(RESOURCE, drafts), lineage: [] });
    }
    if (exchange === turns.at(-1)) break;
    history.add([...exchange.asked, ...exchange.steps]);
  }
  if (stated !== undefined && reward === undefined) items.push(problem("its reward is no number; the rest is kept"));
  if (reward && (reward < 0 || reward > 1)) items.push(skipped("rewards outside 0 to 1, which score no turn"));
  if (chat.usage && turns.length > 1) items.push(skipped("token counts of whole conversations, which fit no one turn"));
  if (!chat.hasTimes) items.push({ type: "undated" });
  return items;
}

const conversationOf = (message: JsonObject = {}): unknown =>
  message.conversation_id ?? message.conversationId ?? message.session_id ?? message.sessionId ?? message.thread_id;

/** Rows that are single messages make a conversation, until its id changes or a system message starts another. */
function open(options: ReadOptions): Reader {
  const held: JsonObject[] = [];
  function end(): Item[] {
    const messages = held.splice(0);
    const [conversation_id, { user_id, model } = {}] = [conversationOf(messages[0]), messages[0]];
    const reward = messages.findLast((message) => message.reward !== undefined)?.reward;
    return messages.length > 0 ? itemsOf({ conversation_id, user_id, model, reward, messages }, options) : [];
  }
  function add(row: JsonObject): Item[] {
    if (listIn(row)) return [...end(), ...itemsOf(row, options)];
    const startsAnew = conversationOf(row) === undefined && row.role === "system" && held.at(-1)?.role !== "system";
    const isOver = startsAnew || conversationOf(row) !== conversationOf(held[0]) || held.length >= MAX_MESSAGES;
    const items = isOver ? end() : [];
    held.push({ ...row, tool_calls: structureOf(row.tool_calls) });
    return items;
  }
  return { add, end };
}

export const chatLog: RecordFormat = {
  format: "chat",
  noun: 'a conversation with a list of "messages"',
  fits: (row) =>
    listIn(row) !== undefined ||
    (isMessage(row) && ("content" in row || "tool_calls" in row)) ||
    ("call_id" in row && /^function_call/.test(String(row.type))),
  open,
};
