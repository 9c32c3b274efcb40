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
export function holdsAll(given: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) {
    if (!Array.isArray(given) || given.length !== wanted.length) return false;
    const rest = [...given];
    return wanted.every((item) => {
      const at = rest.findIndex((other) => holdsAll(other, item));
      return at >= 0 && rest.splice(at, 1);
    });
  }
  if (!isObject(wanted)) return given === wanted;
  return Object.entries(wanted).every(([name, field]) => holdsAll(asObject(given)?.[name], field));
}

/** The runs of digits by which records are known, however an id around them is spelt. */
export const recordNumbers = (value: unknown): string[] =>
  leavesOf(value).flatMap((leaf) => String(leaf).match(/\d{3,}/g) ?? []);

const MAX_TEXT_READ = 20_000;

/** The numbers and file names in some text, by which a command or a query shows what it is about. */
export function mentionsIn(value: unknown): string[] {
  const words = leavesOf(value)
    .join(" ")
    .slice(0, MAX_TEXT_READ)
    .toLowerCase()
    .split(/[^\w.-]+/);
  const files = words.flatMap((word) => /^[\w.-]{2,100}?\.[a-z]{1,5}\b/.exec(word)?.[0] ?? []);
  return [...new Set([...files, ...words.flatMap((word) => word.match(/\d{2,}/g) ?? [])])];
}
