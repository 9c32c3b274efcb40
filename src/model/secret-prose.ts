// Secrets that follow their name in prose, code, settings files and addresses. Each look ahead is bounded.
import { MASK } from "./secret-forms.ts";
import {
  isReference,
  isRemark,
  isSecretValue,
  looksLikeKey,
  looksRandom,
  SECRET_NAME,
  STAND_IN,
} from "./secret-names.ts";

const QUOTE = String.raw`\\{0,8}["'\x60]`;
/** The ways in which a name leads to its value. */
const LINKS = {
  pair: String.raw`(?:${QUOTE})?,?\s{1,24}(?:${QUOTE})?value(?:${QUOTE})?: {0,4}|>(?=[^<\n]{1,256}</)`,
  sign: String.raw`(?:${QUOTE}\]?|\*\*| \([\w ]{1,24}\))?[ \t]{0,24}(?:: ?(?:str|string) =|=>|:=|=(?!=)|:(?!:)|：)(?:\*\*(?= ))?[ \t]{0,24}`,
  verb: String.raw`(?: (?:for|of|to|on) (?:[^\s:]{1,64} ){0,3}?[^\s:]{1,64}?)?(?: (?:is|was)(?: now| still)?:?|:|(?<=word)'s) {1,4}`,
  gap: `(?: to| -)? {1,4}|${QUOTE}, ?(?=${QUOTE})`,
};
const NAMED = new RegExp(
  `(?<name>${SECRET_NAME}|(?<vague>key|(?<=[?&;-])sig(?:nature)?(?==)))(?:${Object.entries(LINKS)
    .map(([link, source]) => `(?<${link}>${source})`)
    .join("|")})`,
  "gi",
);

/** A quoted value needs no closing quote, since the text may have been cut. */
const QUOTED = /((?:b|Secret(?:Str)?\()?(["'`]))((?:(?!\2)[^\\\n]|\\.){0,128})/y;
const ESCAPED = /(\\{1,8}["'])([^"'\\\n]{0,128})/y;
/** It ends before the next setting of a query or a connection string. */
const BARE = /(?:[^\s"'`\\&;,<]|[&;,](?![\w ]{1,32}[=:]|[\s"']|$)){1,128}/y;
const CODE = /(?:[A-Za-z_][\w.?]{0,128}[([]|[a-z_]{1,32}(?:\??\.[A-Za-z_]{1,64}){1,8}(?![\w.@!#-])|[([{])/y;
/** As in Summer(2024). */
const NO_CALL = /[A-Z][a-z]{1,16}\(?\d/y;
const OTHER_KEY = /(?:cache|primary|foreign|public|idempotency|partition|sort|object|row|dedup\w*|session)[ _-]?$/i;

interface Value {
  start: number;
  text: string;
  /** Empty for a value without quotes. */
  quote: string;
}

function stuck(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function valueAt(text: string, at: number): Value | undefined {
  const quoted = stuck(ESCAPED, text, at) ?? stuck(QUOTED, text, at);
  if (quoted?.[1]) return { start: at + quoted[1].length, text: quoted.at(-1) ?? "", quote: quoted[1] };
  if (stuck(CODE, text, at) && !stuck(NO_CALL, text, at)) return undefined;
  if (STAND_IN.test(text.slice(at, at + 32).split(/\s/, 1)[0] ?? "")) return undefined;
  const bare = stuck(BARE, text, at)?.[0].replace(/[.:?)\]}>]{1,8}$/, "");
  return bare ? { start: at, text: bare, quote: "" } : undefined;
}

/** There a secret would stand in quotes. */
const isInCode = (before: string, sign: string, after: string): boolean =>
  /^(?:;(?:\n|$)| (?:\?\?|\|))/.test(after) ||
  (sign.includes("=") && /(?:\b(?:self|this)\.|\b(?:const|let|var) )[#\w]*$/.test(before));

function isSecret(found: RegExpExecArray, { start, text: value, quote }: Value): boolean {
  const isQuoted = quote !== "";
  const { name = "", vague, pair, sign, verb, gap } = found.groups ?? {};
  const isCertain = found[2] !== undefined;
  const before = found.input.slice(Math.max(0, found.index - 32), found.index);
  const after = found.input.slice(start + value.length, start + value.length + 4);
  if (vague) return !OTHER_KEY.test(before) && looksLikeKey(value);

  if (!isQuoted && isReference(value)) return false;

  const isFlag = /--[a-z-]*$/.test(before) && gap !== undefined;
  if (isFlag) return !value.startsWith("-") && !isRemark(value) && (isQuoted || /^[^A-Z_]|\d/.test(value));
  if (gap !== undefined) {
    if (!/^pass[wpc]/i.test(name))
      return isCertain ? looksRandom(value) && /\d/.test(value) && value.length >= 12 : looksLikeKey(value);
    return (looksRandom(value) && /^(?![\d-]+[a-z-]*$)/.test(value)) || (isQuoted && gap === " to ");
  }
  // In `input("Password: ")` the quote closes a text.
  if (isQuoted) return !/^(?:[\s),;]|$)/.test(value) && isSecretValue(name, value);
  const isVariable = sign === "=" && name === name.toUpperCase();
  if (!isSecretValue(isVariable && before.endsWith("_") ? "secret" : name, value)) return false;
  if (sign && sign !== "=" && isInCode(before, sign, after)) return false;
  if (/^\d+$/.test(value)) return value.length >= (/^pass[wc]/i.test(name) ? 4 : 6);
  if (looksRandom(value) || pair || (isVariable && !/^[A-Z_]+$/.test(value))) return true;

  return isSecretWord(value, { name, sign, verb, before, after });
}

interface Setting {
  name: string;
  sign?: string;
  verb?: string;
  before: string;
  after: string;
}

/** A value that could as well be the next word of a sentence, or a name in code. */
function isSecretWord(value: string, { name, sign, verb, before, after }: Setting): boolean {
  if (isRemark(value) || value.length < 4) return false;
  const isPassword = /^pass/i.test(name);
  if (isPassword && verb && /\bmy $/i.test(before) && value.length >= 6 && !value.endsWith("er")) return true;
  if (isPassword && sign === ": " && after.startsWith(", ") && !/[{(]/.test(before) && !/[A-Z_]|^pass/.test(value))
    return true;
  if (/^secret$/i.test(name) && /\b(?:the|a|our|my) $/i.test(before)) return false;
  if (/^(?:[,)]| and)/.test(after) && sign !== "=") return verb !== undefined;
  if (/^[,)]/.test(after)) return false;
  if (/(?:key|token|password|secret)$/i.test(value) && /[_A-Z]/.test(value.slice(1)) && sign?.includes("="))
    return false;
  return sign === "=" || /^(?:$|[\r\n"'\\]|\.(?!\w)| #)/.test(after);
}

/** A value is judged by its beginning, and followed to its end only if it is a secret. */
function endOf(text: string, { start, text: beginning, quote }: Value): number {
  const end = start + beginning.length;
  if (beginning.length < 120) return end;
  const ending = new RegExp(quote ? String.raw`\\{0,8}${quote.at(-1)}|\n` : String.raw`[\s"'\\]`, "g");
  return stuck(ending, text, end)?.index ?? text.length;
}

export function maskNamed(text: string): string {
  let [masked, copied] = ["", 0];
  for (let found = stuck(NAMED, text, 0); found; found = NAMED.exec(text)) {
    const end = NAMED.lastIndex;
    const onNextLine = found.groups?.sign?.includes(":") ? stuck(/\s{1,24}(?=\S+(?:\n|$))/y, text, end) : null;
    const value = valueAt(text, end + (onNextLine?.[0].length ?? 0));
    if (!value || (onNextLine && !looksRandom(value.text)) || !isSecret(found, value)) continue;
    masked += text.slice(copied, value.start) + MASK;
    copied = endOf(text, value);
    NAMED.lastIndex = copied;
  }
  return masked + text.slice(copied);
}
