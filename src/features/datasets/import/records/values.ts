// The values of a record, which CSV and dataframes write in more ways than JSON does.
import JSON5 from "json5";
import { asText, parseEmbedded } from "../../../../lib/json.ts";
import { spanIdFrom, traceIdFrom } from "../build-spans.ts";

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)([.,]\d+)?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
/** Spans count nanoseconds since 1970 in 64 bits. */
const LATEST_MS = 2 ** 63 / 1e6;
/** In 1973. Anything less is in seconds, or no time at all. */
const EARLIEST_MS = 1e11;

function millisecondsIn(value: unknown): number {
  const text = String(value).trim();
  if (/^\d+(\.\d+)?$/.test(text)) {
    const times = [1e3, 1, 1e-3, 1e-6].map((factor) => Number(text) * factor);
    return times.find((time) => time < LATEST_MS) ?? Number.NaN;
  }
  const [, day, clock = "00:00", fraction = "0", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  const offset = /\d/.test(zone)
    ? zone.replace(/^(.\d\d):?(\d\d)?$/, (_, hours, rest) => `${hours}:${rest ?? "00"}`)
    : "Z";
  return day ? Date.parse(`${day}T${clock}${offset}`) + Number(fraction.replace(",", ".")) * 1000 : Number.NaN;
}

/** Milliseconds, from ISO 8601 (UTC unless it says) or from a count since 1970 in any usual unit. */
export function timeOf(value: unknown): number | undefined {
  const time = millisecondsIn(value);
  return time > EARLIEST_MS && time < LATEST_MS ? time : undefined;
}

export function requiredTime(value: unknown, name: string): number {
  const time = timeOf(value);
  if (time === undefined) throw new Error(`${name} must be a time such as 2026-03-01T10:00:00Z`);
  return time;
}

/** A comma that cannot be one between thousands. */
const DECIMAL_COMMA = /(?<=^-?0),|(?<=^-?\d+),(?!\d{3}$)/;

export function numberOf(value: unknown): number | undefined {
  const text = asText(value)?.trim().replace(DECIMAL_COMMA, ".");
  const number = text || typeof value === "boolean" ? Number(text ?? value) : value;
  return Number.isFinite(number) ? (number as number) : undefined;
}

/** For a value that may be missing, but not be anything else. */
export function checkedNumber(value: unknown, name: string): number | undefined {
  const number = numberOf(value);
  if (number === undefined && typeof value === "string") throw new Error(`${name} must be a number such as 1200.5`);
  return number;
}

export const idOf = (value: unknown): string | undefined => (typeof value === "number" ? String(value) : asText(value));

/** An id that OTLP allows is kept, so that the same span from another source is known. Any other is hashed. */
function hexId(value: unknown, name: string, digits: number, hash: (id: string) => string): string {
  const id = idOf(value)?.trim();
  if (!id) throw new Error(`it has no ${name}`);
  const hex = id.toLowerCase().replace(/^0x|-/g, "");
  return hex.length === digits && /^[0-9a-f]+$/.test(hex) ? hex : hash(id);
}

export const traceIdOf = (value: unknown): string => hexId(value, "trace id", 32, traceIdFrom);
export const spanIdOf = (value: unknown): string => hexId(value, "span id", 16, spanIdFrom);

const PYTHON_WORDS: Record<string, string> = { None: "null", nan: "null", True: "true", False: "false" };
const PYTHON_TOKEN = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\b(None|nan|True|False)\b/gs;

/** A list or an object that a cell holds as JSON, or as pandas and ClickHouse print it. Other text stays text. */
export function structureOf(cell: unknown): unknown {
  const parsed = parseEmbedded(cell);
  if (typeof parsed !== "string" || !/^[[{]/.test(parsed)) return parsed;
  try {
    return JSON5.parse(parsed.replace(PYTHON_TOKEN, (token, word: string) => PYTHON_WORDS[word] ?? token));
  } catch {
    return parsed;
  }
}
