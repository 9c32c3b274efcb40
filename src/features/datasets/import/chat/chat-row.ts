// Finds the messages in a row of a chat log, and what else the row says of them.
import { instructionsIn, systemText } from "../../../../analysis/content/messages.ts";
import { asArray, asObject, asText, isObject, type JsonObject, parseEmbedded } from "../../../../lib/json.ts";
import { idOf, structureOf, timeOf } from "../records/values.ts";
import { answerIn, messageIn, type Said } from "./said.ts";

const LISTS = ["messages", "conversation", "conversations", "trajectory", "traj", "history", "input", "prompt"];
const TIMES = ["timestamp", "created_at", "createdAt", "created", "started_at", "start_time", "time"];
const ROLES = /^(system|developer|user|human|assistant|ai|tool|function)$/i;

export interface ChatRow {
  said: Said[];
  /** Whether the row is one call of a model: a request, with the response beside it. */
  isCall: boolean;
  conversationId?: string;
  userId?: string;
  system?: string;
  tools?: unknown[];
  /** Where the row counts the tokens of several calls together. */
  usage?: JsonObject;
  hasTimes: boolean;
}

export const isMessage = (value: unknown): boolean => isObject(value) && ROLES.test(asText(value.role) ?? "");

/** OpenAI's and Anthropic's batch files keep a request under `body` and `params`. */
function requestOf(row: JsonObject): JsonObject {
  const request = asObject(parseEmbedded(row.request)) ?? row;
  return asObject(request.body ?? request.params) ?? request;
}

export function listIn(row: JsonObject): unknown[] | undefined {
  const request = requestOf(row);
  for (const name of LISTS) {
    const list = asArray(structureOf(request[name]));
    if (list.some(isMessage)) return list;
  }
  // The Responses API takes bare text.
  return request !== row && asText(request.input) ? [{ role: "user", content: request.input }] : undefined;
}

const timeIn = (fields: JsonObject): number | undefined => TIMES.map((name) => timeOf(fields[name])).find(Boolean);

/** The messages that answer the request, and the fields that describe that call. */
function responseOf(row: JsonObject): { messages: unknown[]; fields: JsonObject } {
  const stated = parseEmbedded(row.response ?? row.completion ?? row.output);
  if (asText(stated)) return { messages: [{ role: "assistant", content: stated }], fields: {} };
  if (Array.isArray(stated)) return { messages: stated, fields: {} };
  const response = asObject(asObject(stated)?.body ?? stated) ?? row;
  const choice = asObject(asArray(response.choices)[0]);
  if (choice) return { messages: [choice.message], fields: { ...response, finish_reason: choice.finish_reason } };
  return { messages: isMessage(response) ? [response] : asArray(response.output), fields: response };
}

/** The items of one response, such as a text and two calls, come from one call. */
function joinAnswers(all: Said[]): Said[] {
  const joined: Said[] = [];
  for (const said of all) {
    const last = joined.at(-1);
    const goesOn = last?.role === "assistant" && said.role === "assistant" && !said.usage && !last.usage;
    if (goesOn && last.isQuoted === said.isQuoted) last.parts.push(...said.parts);
    else joined.push(said);
  }
  return joined;
}

/** A message without a time comes a millisecond after the one before. With no time at all, the last comes now. */
function fillTimes(said: Said[], ofRow: number | undefined): void {
  const first = said.findIndex(({ at }) => at);
  let time = first >= 0 ? (said[first] as Said).at - first : (ofRow ?? Date.now() - said.length);
  for (const one of said) {
    one.at ||= time;
    time = one.at + 1;
  }
}

export function readRow(row: JsonObject): ChatRow {
  const [request, response] = [requestOf(row), responseOf(row)];
  const asked = listIn(row) ?? [];
  // A row may repeat its last answer in a field of its own.
  const answers =
    asObject(asked.at(-1))?.role === "assistant" && response.fields.usage === undefined ? [] : response.messages;
  const isCall = answers.length > 0 && Object.keys(response.fields).length > 0;
  const read = (fields: unknown, isQuoted: boolean): Said[] => {
    const message = isObject(fields) && messageIn(fields);
    return message ? [{ ...message, ...answerIn(fields), at: timeIn(fields) ?? 0, isQuoted }] : [];
  };
  const all = [...asked.flatMap((fields) => read(fields, isCall)), ...answers.flatMap((fields) => read(fields, false))];
  const said = joinAnswers(all.filter(({ role }) => role !== "system"));
  const ofRow = timeIn(row) ?? timeIn(response.fields);
  const hasTimes = ofRow !== undefined || said.some(({ at }) => at);
  fillTimes(said, ofRow);

  const calls = said.filter(({ role, isQuoted }) => role === "assistant" && !isQuoted);
  const { usage, model, ...closing } = answerIn({ ...request, ...row, id: undefined, ...(isCall && response.fields) });
  const last = calls.at(-1);
  for (const call of calls) call.model ??= model;
  if (last) {
    last.finishReason ??= closing.finishReason;
    last.responseId ??= closing.responseId;
    if (calls.length === 1) last.usage ??= usage;
  }
  const fields = { ...asObject(request.metadata), ...asObject(row.metadata), ...request, ...row };
  const named = fields.conversation_id ?? fields.conversationId ?? fields.session_id ?? fields.sessionId;
  const tools = structureOf(request.tools ?? request.functions);
  return {
    said,
    isCall,
    // A number under `id` only counts rows, and a call's id is no conversation's.
    conversationId: idOf(named ?? fields.thread_id) ?? (isCall ? undefined : asText(row.id)?.match(/.*\D.*/s)?.[0]),
    userId: idOf(fields.user_id ?? fields.userId ?? fields.user),
    system: instructionsIn(request) ?? systemText(all),
    tools: Array.isArray(tools) && tools.length > 0 ? tools : undefined,
    usage: calls.some((call) => call.usage) ? undefined : usage,
    hasTimes,
  };
}
