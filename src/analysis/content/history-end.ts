// Finding what a model call asked for, or was told, needs only the end of the next call's history.
import { parseEmbedded } from "../../lib/json.ts";
import type { Attributes } from "../../otlp/span.ts";
import { type Message, readMessages } from "./messages.ts";

const LONG_HISTORY = 32_000;
const MAX_TRIES = 30;

/** Whether something comes before the model's latest messages, so that none of them can be missing. */
function holdsWholeRound(messages: Message[]): boolean {
  const last = messages.findLastIndex(({ role }) => role === "assistant");
  return messages.slice(0, Math.max(0, last)).some(({ role }) => role !== "assistant");
}

/** Inside a JSON string a quote is escaped, and a rest that starts in a nested list does not parse. */
function roundAtEndOf(text: string): Message[] | undefined {
  for (let [at, tries] = [text.length, 0]; tries < MAX_TRIES; tries++) {
    at = text.lastIndexOf('{"', at - 1);
    if (at < 2) return undefined;
    if (!/, ?$/.test(text.slice(at - 2, at))) continue;
    const rest = parseEmbedded(`[${text.slice(at)}`);
    const messages = Array.isArray(rest) ? readMessages(rest) : undefined;
    if (messages && holdsWholeRound(messages)) return messages;
  }
  return undefined;
}

/** The last messages of a long JSON list, with its latest round. Undefined where the whole must be read. */
export function endOfHistory(attributes: Attributes, key: string): Message[] | undefined {
  const text = attributes.get(key);
  if (typeof text !== "string" || text.length < LONG_HISTORY) return undefined;
  const slice = (start: number, end: number): string => attributes.slice?.(key, start, end) ?? text.slice(start, end);
  if (slice(0, 1) !== "[") return undefined;
  const half = text.length >> 1;
  for (let size = LONG_HISTORY / 2; ; size = Math.min(4 * size, half)) {
    const messages = roundAtEndOf(slice(text.length - size, text.length));
    if (messages || size === half) return messages;
  }
}
