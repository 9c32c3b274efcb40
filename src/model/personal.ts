// The optional masks: e-mail addresses, phone and card numbers, and an operator's own patterns.
import { RE2JS } from "re2js";
import { memoize } from "../lib/memoize.ts";
import type { PersonalKind } from "./content-policy.ts";
import { MASK } from "./secret-forms.ts";
import type { Mask } from "./secrets.ts";

/** Neither a remote such as git@host.org:path, nor an image such as logo@2x.png. */
const EMAIL =
  /(?:(?<![\p{sc=Latin}\d_.%+\\-])|(?<=\\[nrt]))(?!git@)[\p{sc=Latin}\d_.%+-]{1,64}(?:@|%40)(?!\dx\.)(?:[\p{sc=Latin}\d-]{1,63}\.){1,8}[A-Za-z]{2,24}/gu;

/** A number that is no part of an id, a fraction or a longer number. */
const alone = (...forms: RegExp[]): RegExp =>
  new RegExp(
    String.raw`(?:(?<![\w+/-]|\d\.)|(?<=\\[nrt]))(?:${forms.map(({ source }) => source).join("|")})(?!\w|[.:-]\d)`,
    "gi",
  );

const PHONE = alone(
  /\+[1-9](?:[ .()-]{0,2}\d){7,14}/,
  /(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}/,
  /\(?0[1-9]\d{1,3}\)?[ -]\d{3,4}[ -]?\d{3,4}/,
  /0[1-9](?:[ .]\d\d){4}/,
  /(?=\d)(?<=\b(?:(?:tele)?phone|tel|mobile|cell|call me|text me|whatsapp)[a-z .:='"#_]{1,16})\d(?:[ -]?\d){6,14}/,
);
const PHONE_FIELD = /(?:phone|mobile|^tel|msisdn)(?:[_.-]?(?:number|no))?s?$/i;
const CARD = alone(/[2-6]\d{12,18}/, /[2-6]\d{3}[ -]\d{4}[ -]\d{4}[ -]\d{4}/, /3\d{3}[ -]\d{6}[ -]\d{4,5}/);

function passesLuhn(number: string): boolean {
  const digits = [...number.replace(/\D/g, "")].reverse().map(Number);
  const weighed = digits.map((digit, place) => (place % 2 === 0 ? digit : 2 * digit - (digit > 4 ? 9 : 0)));
  return weighed.reduce((sum, digit) => sum + digit) % 10 === 0;
}

export const PERSONAL_MASKS: Record<PersonalKind, Mask> = {
  email: (text) => (/@|%40/.test(text) ? text.replace(EMAIL, "[email]") : text),
  phone: (text, name) =>
    name && PHONE_FIELD.test(name) && /^[\d +().-]{7,24}$/.test(text) ? "[phone]" : text.replace(PHONE, "[phone]"),
  card: (text) => text.replace(CARD, (number) => (passesLuhn(number) ? "[card]" : number)),
};

// RE2 finds one match in linear time, but may read to the end for each. Overlapping windows bound that.
const WINDOW = 2048;
const OVERLAP = 256;
const MARKS = /(\[(?:masked|email|phone|card)\])/;
const compiled = memoize((pattern) => RE2JS.compile(pattern), 1000);

function maskMatches(text: string, pattern: RE2JS): string {
  let [masked, copied] = ["", 0];
  for (let offset = 0; offset === 0 || offset + OVERLAP < text.length; offset += WINDOW - OVERLAP) {
    const window = text.slice(offset, offset + WINDOW);
    if (!pattern.test(window)) continue;
    for (const matcher = pattern.matcher(window); matcher.find(); ) {
      const [start, end] = [offset + matcher.start(), offset + matcher.end()];
      const isAtCut = (offset > 0 && start === offset) || (end === offset + WINDOW && end < text.length);
      // The neighbouring window sees a short match whole, with what stands around it.
      if (end === start || end <= copied || (isAtCut && end - start < OVERLAP)) continue;
      if (start >= copied) masked += text.slice(copied, start) + MASK;
      copied = end;
    }
  }
  return masked + text.slice(copied);
}

/** Fields keep their names, so that messages can still be read, and what is masked is not masked again. */
export const patternMask =
  (pattern: string): Mask =>
  (text, name) =>
    name === null
      ? text
      : text
          .split(MARKS)
          .map((part, index) => (index % 2 === 0 ? maskMatches(part, compiled(pattern)) : part))
          .join("");
