// Which arguments of a call say what it was about: ids, numbers, dates and enumerated values, and not free text.
import { asObject, isObject, type JsonObject, parseEmbedded } from "../lib/json.ts";

export type Leaf = string | number | boolean;

const MAX_LENGTH = 128;
const MAX_WORDS = 4;
/** Two runs word these differently, however short they are. */
const FREE_TEXT = new RegExp(
  `(?:^|_)(?:${(
    "body cmd command comment content description details explanation expression justification message note notes " +
      "prompt q query question reason reasoning remarks subject summary text thought title"
  ).replaceAll(" ", "|")})$`,
);
/** A caller makes these up anew for each call. */
const ONE_OFF = /^(?:idempotency_key|request_id|nonce)$/;
const ID_NAME = /(?:^|_)(?:id|ids|number|no|code|ref|order)$|[a-z](?:Id|Number)$/;

/** Several words identify only as a name or a date does, such as "New York" or "2024-05-20 10:00". */
function identifies(value: Leaf, key: string): boolean {
  const name = key.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  if (ONE_OFF.test(name)) return false;
  if (typeof value !== "string") return true;
  const words = value.trim().split(/\s+/);
  if (FREE_TEXT.test(name) || value.length > MAX_LENGTH || words.length > MAX_WORDS) return false;
  return words.length === 1 || words.every((word) => /^\p{Lu}|\d/u.test(word));
}

/** Undefined when nothing is left. A list stays whole or goes, since its length is part of what it says. */
function pruned(value: unknown, key: string, keeps: (leaf: Leaf, key: string) => boolean): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => pruned(item, key, keeps));
    return items.includes(undefined) ? undefined : items;
  }
  if (!isObject(value)) return value !== null && value !== undefined && keeps(value as Leaf, key) ? value : undefined;
  const fields = Object.entries(value).map(([name, field]) => [name, pruned(field, name, keeps)]);
  const kept = fields.filter(([, field]) => field !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export const keepingLeaves = (given: unknown, keeps: (leaf: Leaf, key: string) => boolean): JsonObject =>
  asObject(pruned(parseEmbedded(given), "", keeps)) ?? {};

export const identifyingArguments = (given: unknown): JsonObject => keepingLeaves(given, identifies);

export function leavesOf(value: unknown): Leaf[] {
  if (value === null || value === undefined) return [];
  return typeof value === "object" ? Object.values(value).flatMap(leavesOf) : [value as Leaf];
}

/** Whether `given` holds all of `wanted`. Lists must be as long, in any order. */
export function holdsAll(
  given: unknown,
  wanted: unknown,
  isSame: (given: unknown, wanted: Leaf) => boolean = Object.is,
): boolean {
  if (Array.isArray(wanted)) {
    if (!Array.isArray(given) || given.length !== wanted.length) return false;
    const rest = [...given];
    return wanted.every((item) => {
      const at = rest.findIndex((other) => holdsAll(other, item, isSame));
      return at >= 0 && rest.splice(at, 1);
    });
  }
  if (!isObject(wanted)) return wanted === null ? given === null : isSame(given, wanted as Leaf);
  return Object.entries(wanted).every(([name, field]) => holdsAll(asObject(given)?.[name], field, isSame));
}

/** The runs of digits by which records are known, however an id around them is spelt. */
export const recordNumbers = (value: unknown): string[] =>
  leavesOf(value).flatMap((leaf) => String(leaf).match(/\d{3,}/g) ?? []);

export const idsIn = (given: unknown): Leaf[] => leavesOf(keepingLeaves(given, (_, name) => ID_NAME.test(name)));

/** Whether a call says what it is about. With a page size, a flag or a status alone, it is about whoever asks. */
export function namesRecord(given: unknown): boolean {
  const identifying = identifyingArguments(given);
  const texts = leavesOf(identifying).filter((leaf) => typeof leaf === "string");
  const isCode = (text: string): boolean => /\d{3}/.test(text) && !/^\d{4}-\d\d/.test(text);
  return (
    idsIn(identifying).length > 0 ||
    texts.some(isCode) ||
    texts.some((text) => /^\p{Lu}/u.test(text) && texts.length > 1)
  );
}

const MAX_TEXT_READ = 20_000;
const textIn = (value: unknown): string => leavesOf(value).join(" ").slice(0, MAX_TEXT_READ);

/** The numbers and file names in some text, and the capitalised words inside its sentences, in lower case. */
export function mentionsIn(value: unknown): string[] {
  const text = textIn(value);
  const files = text.split(/[^\w.-]+/).flatMap((word) => /^[\w.-]{2,100}?\.[a-z]{1,5}\b/i.exec(word)?.[0] ?? []);
  const others = text.match(/\d{2,}|(?<=[\p{Ll},] )\p{Lu}\p{Ll}{2,}(?![\p{L}.]\p{L})/gu) ?? [];
  return [...new Set([...files, ...others].map((word) => word.toLowerCase()))];
}

/** All in a command or a query that could be such a mention. */
export const wordsIn = (value: unknown): Set<string> =>
  new Set([
    ...mentionsIn(value),
    ...(textIn(value)
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []),
  ]);
