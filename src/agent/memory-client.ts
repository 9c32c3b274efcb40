// The agent's side of the memory routes, for the plugin and the SDK alike.

import { type AnswerOf, ApiError, type Arguments, type BodyOf, createClient } from "../api/client.ts";
import type { Memory, Recalled, recallApi } from "../api/memory.ts";
import { asObject, isObject, type JsonObject } from "../lib/json.ts";
import { type Reply, readUpTo } from "../lib/read-body.ts";
import { truncate } from "../lib/text.ts";
import { type Declined, declined, declineError, declineStatus, TIMED_OUT } from "../model/declined.ts";
import { learnedContext, withoutLearnedContext } from "../model/learned-context.ts";
import { MAX_QUERY_LENGTH } from "../model/memory.ts";
import { maskSecrets } from "../model/secrets.ts";

/** For all the waiting in one turn. */
export const DEFAULT_DEADLINE_MS = 2000;
const MAX_ANSWER_BYTES = 16 * 2 ** 20;
const MAX_MESSAGE_LENGTH = 500;
/** Statuses with which the service turns down one request, and is otherwise well. */
const REFUSALS = new Set([400, 404, 409, 413, 422]);

export type Route = keyof typeof recallApi.routes;
export type RequestOf<R extends Route> = BodyOf<R> & object;
/** The reason is `refused` when only this request was at fault. */
export type Attempt<T> = { ok: true; answer: T } | ({ ok: false } & Declined);

interface MemoryService {
  /** With or without the path for traces. */
  endpoint: string;
  headers: Record<string, string>;
  fetch(url: string, init: object): Promise<Reply>;
}

const isText = (value: unknown): boolean => typeof value === "string";
const isItem = (value: unknown): boolean => isObject(value) && isText(value.id) && isText(value.content);
const isListOf = (value: unknown, test: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(test);

/** A proxy or another program at the address can answer 200 too. */
const IS_ANSWER: Record<Route, (body: JsonObject) => boolean> = {
  "POST /v1/recall": ({ recall_id, lessons, memories, other_skills }) =>
    isText(recall_id) && isListOf(lessons, isItem) && isListOf(memories, isItem) && isListOf(other_skills, isText),
  "POST /v1/memories": isItem,
  "POST /v1/memories/list": ({ items }) => isListOf(items, isItem),
  "POST /v1/memories/forget": ({ forgotten }) => typeof forgotten === "number",
  "POST /v1/skills/view": isItem,
  "POST /v1/ratings": ({ feedback_id }) => isText(feedback_id),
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

const NOT_OURS = declined("answer_invalid", "the answer is not Spanwheel's");

function faultOf(error: unknown): Declined {
  if (error instanceof SyntaxError) return NOT_OURS;
  if (!(error instanceof ApiError)) return declineError(error);
  const { status, message, cause } = error;
  if (status === 0) return declineError(cause);
  // A proxy's 404 gives no reason.
  const isRefusal = REFUSALS.has(status) && message !== `the service answered ${status}`;
  return isRefusal ? declined("refused", truncate(message, MAX_MESSAGE_LENGTH)) : declineStatus(status);
}

/** Never rejects, and takes no longer than `timeoutMs` from connecting to the last byte. */
export async function askMemory<R extends Route>(
  { endpoint, headers, fetch }: MemoryService,
  route: R,
  request: RequestOf<R>,
  timeoutMs: number,
): Promise<Attempt<AnswerOf<R>>> {
  if (timeoutMs <= 0) return { ok: false, ...TIMED_OUT };
  const api = createClient({
    url: endpoint,
    headers: () => headers,
    async fetch(url, init) {
      const { status, body } = await fetch(url, init);
      return new Response((await readUpTo(MAX_ANSWER_BYTES, body))?.toString() || null, { status });
    },
  });
  try {
    const body = Object.fromEntries(Object.entries(request).map(([name, value]) => [name, outgoing(name, value)]));
    const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
    const answer = await api.call(route, ...([{ body, signal }] as Arguments<R>));
    return IS_ANSWER[route](asObject(answer) ?? {}) ? { ok: true, answer } : { ok: false, ...NOT_OURS };
  } catch (error) {
    return { ok: false, ...faultOf(error) };
  }
}

/** Empty when nothing was found. */
export const blockOf = (found: Partial<Recalled>): string =>
  learnedContext({ lessons: [], memories: [], other_skills: [], ...found }) ?? "";

/** For a model that may be asked to forget one. */
export const withIds = (memories: Memory[]): Memory[] =>
  memories.map((memory) => ({ ...memory, content: `[id ${memory.id}] ${memory.content}` }));
