import { parseEmbedded } from "../lib/json.ts";
import { FORM_CLUE, MASK, maskForms } from "./secret-forms.ts";
import { isSecretName, isSecretValue, NAME_CLUE } from "./secret-names.ts";
import { maskNamed } from "./secret-prose.ts";

/** In valid JSON: a string, with the colon that makes it a name, or a number long enough to be a secret. */
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:\s*)?|-?\d[\d.eE+-]{5,}/g;

const BASE64 = /^(?:data:[\w/+.-]{1,100};base64,)?[A-Za-z\d+/]+={0,2}$/;
const MIN_FILE_LENGTH = 16_384;

/** Masks a text. `name` is that of the field which holds it, and null for a text that is itself a field's name. */
export type Mask = (text: string, name?: string | null) => string;

/** False only where masking finds nothing: not in the text, nor in any text or name that is a part of it. */
export const mayHoldSecret = (text: string): boolean => NAME_CLUE.test(text) || FORM_CLUE.test(text);

/** In a list of arguments, a flag names what follows it. */
export const flagIn = (item: unknown): string | undefined =>
  typeof item === "string" && /^--[\w-]{1,64}$/.test(item) ? item : undefined;

/**
 * Masks each name and value of valid JSON. It works token by token, which leaves the layout and the digits of long
 * numbers as they were.
 */
function maskJson(json: string, mask: Mask): string {
  let [previousEnd, previous, field, list, subject] = [0, "", "", "", ""];
  // Nothing is copied that stays as it is, since a history with its images can be tens of megabytes.
  let [changed, copied] = ["", 0];
  for (const { 0: token, 1: literal, 2: colon, index: at } of json.matchAll(JSON_TOKEN)) {
    const between = json.slice(previousEnd, at);
    const text: string = literal?.includes("\\") ? JSON.parse(literal) : (literal?.slice(1, -1) ?? token);
    if (field && between.startsWith("[")) list = field;
    if (/[\]{]/.test(between)) list = "";
    if (between.includes("}")) subject = "";
    const own = between === "" ? field : (flagIn(previous) ?? list);
    // As in {"name": "DB_PASSWORD", "value": "…"}.
    const name = own === "value" && subject ? subject : own;
    if (own === "name" || own === "key") subject = text;
    [previousEnd, previous, field] = [at + token.length, text, colon === undefined ? "" : text];

    const masked = mask(text, colon === undefined ? name : null);
    if (masked === text) continue;
    changed += json.slice(copied, at) + JSON.stringify(masked) + (colon ?? "");
    copied = previousEnd;
  }
  return copied === 0 ? json : changed + json.slice(copied);
}

/** Far longer than any key. By chance some part of an image looks like one, and masking that would break it. */
const isFile = (text: string): boolean => text.length >= MIN_FILE_LENGTH && BASE64.test(text);

/** Applies `inProse` to a text, or `inField` to the parts of one that is a JSON object or list, which stays valid. */
export function maskEither(text: string, inProse: Mask, inField: Mask): string {
  if (isFile(text)) return text;
  return parseEmbedded(text) === text ? inProse(text) : maskJson(text, inField);
}

const maskProse = (text: string): string => maskNamed(maskForms(text));

/** Replaces keys, tokens and passwords that their form or their name gives away. */
export const maskSecrets = (text: string): string =>
  mayHoldSecret(text) ? maskEither(text, maskProse, maskSecretField) : text;

export const maskSecretField: Mask = (text, name) =>
  name && isSecretName(name) && isSecretValue(name, text) ? MASK : maskSecrets(text);

/** Masks every text in a value that JSON could hold. A short number is a count or a flag. */
export function maskWithin<T>(value: T, mask: Mask): T {
  const json = JSON.stringify([value]);
  const masked = maskJson(json, mask);
  return masked === json ? value : JSON.parse(masked)[0];
}
