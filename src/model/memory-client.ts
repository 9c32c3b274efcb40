// The agent's side of the memory routes, for the plugin and the SDK alike.

import { asObject, asText, isObject, type JsonObject, parseEmbedded } from "../lib/json.ts";
import { type Reply, readUpTo } from "../lib/read-body.ts";
import { routeUrl } from "../lib/route-url.ts";
import { truncate } from "../lib/text.ts";
import { type Declined, declined, declineError, declineStatus, TIMED_OUT } from "./declined.ts";
import { learnedContext, withoutLearnedContext } from "./learned-context.ts";
import {
  type ForgetAnswer,
  type ForgetRequest,
  MAX_QUERY_LENGTH,
  MEMORY_ROUTES,
  type Memory,
  type MemoryList,
  type RatingAnswer,
  type RatingRequest,
  type RecallAnswer,
  type Recalled,
  type RecallRequest,
  type RememberRequest,
  type ServedLesson,
  type SkillRequest,
  type UserRequest,
} from "./memory.ts";
import { maskSecrets } from "./secrets.ts";

/** For all the waiting in one turn. */
export const DEFAULT_DEADLINE_MS = 2000;
const MAX_ANSWER_BYTES = 16 * 2 ** 20;
const MAX_MESSAGE_LENGTH = 500;
/** Statuses with which the service turns down one request, and is otherwise well. */
const REFUSALS = new Set([400, 404, 409, 413, 422]);

export interface Exchanges {
  recall: [RecallRequest, RecallAnswer];
  remember: [RememberRequest, Memory];
  list: [UserRequest, MemoryList];
  forget: [ForgetRequest, ForgetAnswer];
  viewSkill: [SkillRequest, ServedLesson];
  rate: [RatingRequest, RatingAnswer];
}

export type Route = keyof Exchanges;
/** The reason is `refused` when only this request was at fault. docs/memory-plugin.md lists the others. */
export type Attempt<T> = { ok: true; answer: T } | ({ ok: false } & Declined);

export interface MemoryService {
  /** With or without the path for traces. */
  endpoint: string;
  headers: Record<string, string>;
  fetch(
    url: string,
    init: { method: string; headers: Record<string, string>; body: string; redirect: "manual"; signal: AbortSignal },
  ): Promise<Reply>;
}

const isText = (value: unknown): boolean => typeof value === "string";
const isItem = (value: unknown): boolean => isObject(value) && isText(value.id) && isText(value.content);
const isListOf = (value: unknown, test: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(test);

/** A proxy or another program at the address can answer 200 too. */
const IS_ANSWER: Record<Route, (body: JsonObject) => boolean> = {
  recall: ({ recall_id, lessons, memories, other_skills }) =>
    isText(recall_id) && isListOf(lessons, isItem) && isListOf(memories, isItem) && isListOf(other_skills, isText),
  remember: isItem,
  list: ({ items }) => isListOf(items, isItem),
  forget: ({ forgotten }) => typeof forgotten === "number",
  viewSkill: isItem,
  rate: ({ feedback_id }) => isText(feedback_id),
};

/** A model may quote the block that it was given, which must not come back as a shared lesson. */
function outgoing(name: string, value: unknown): unknown {
  // JSON would turn NaN into null, which reads as not given. As text it is refused.
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (typeof value !== "string" || !/^(query|question|content|comment|correction)$/.test(name)) return value;
  const text = withoutLearnedContext(value);
  if (name !== "query" && name !== "question") return maskSecrets(text);
  return truncate(maskSecrets(truncate(text, 2 * MAX_QUERY_LENGTH)), MAX_QUERY_LENGTH);
}

function faultOf(status: number, body: JsonObject): Declined {
  const message = asText(body.message);
  if (REFUSALS.has(status) && message) return declined("refused", truncate(message, MAX_MESSAGE_LENGTH));
  return status < 300 ? declined("answer_invalid", "the answer is not Spanwheel's") : declineStatus(status);
}

/** Never rejects, and takes no longer than `timeoutMs` from connecting to the last byte. */
export async function askMemory<R extends Route>(
  { endpoint, headers, fetch }: MemoryService,
  route: R,
  request: Exchanges[R][0],
  timeoutMs: number,
): Promise<Attempt<Exchanges[R][1]>> {
  if (timeoutMs <= 0) return { ok: false, ...TIMED_OUT };
  try {
    const reply = await fetch(routeUrl(endpoint, MEMORY_ROUTES[route]), {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(request, outgoing),
      // A redirect is never followed, so the key and the user's words go nowhere else.
      redirect: "manual",
      signal: AbortSignal.timeout(Math.ceil(timeoutMs)),
    });
    const body = asObject(parseEmbedded(await readUpTo(MAX_ANSWER_BYTES, reply.body))) ?? {};
    if (reply.status >= 300 || !IS_ANSWER[route](body)) return { ok: false, ...faultOf(reply.status, body) };
    return { ok: true, answer: body as unknown as Exchanges[R][1] };
  } catch (error) {
    return { ok: false, ...declineError(error) };
  }
}

/** Empty when nothing was found. */
export const blockOf = (found: Partial<Recalled>): string =>
  learnedContext({ lessons: [], memories: [], other_skills: [], ...found }) ?? "";

/** For a model that may be asked to forget one. */
export const withIds = (memories: Memory[]): Memory[] =>
  memories.map((memory) => ({ ...memory, content: `[id ${memory.id}] ${memory.content}` }));
