import { parseEmbedded } from "./json.ts";

export const MASK = "[masked]";

// Every pattern starts on a literal, and an open-ended run either ends the match or is bounded: time stays linear.
const SECRET_NAME =
  "(?:pass(?:word|wd|phrase)|secret|(?:api|access|secret|private|signing|encryption)[_-]?key|token|credentials?|authorization|cookie)";
/** What stands before "token" in the name of a cursor, without which an agent's next call makes no sense. */
const CURSOR = "(?:page|next|continuation|sync)[_-]?";
const NAMES_A_SECRET = new RegExp(`(?<!${CURSOR})${SECRET_NAME}$`, "i");

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]{1,48}-----|$)/gs;
const KNOWN_TOKEN = new RegExp(
  `(?<![\\w-])(?:${[
    /(?:sk-|swk_)[\w-]{20,}/,
    /[rs]k_(?:live|test)_\w{16,}/,
    /(?:gh[oprsu]|github_pat|whsec|npm|hf|gsk)_[A-Za-z0-9]\w{19,}/,
    /(?:glpat|xai|pypi)-[\w-]{20,}/,
    /(?:xox[abeprs]|xapp)-[\w-]{10,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /AIza[\w-]{35}/,
    /ya29\.[\w-]{20,}/,
    /eyJ[\w-]{8,2048}\.[\w-]{8,16384}\.[\w-]*/,
    /(?:bot)?\d{8,10}:AA[\w-]{30,}/,
  ]
    .map((pattern) => pattern.source)
    .join("|")})`,
  "g",
);
const HEADER = /(authorization: {0,4}(?:basic|bearer|token) |\bbearer (?=[\w.~+/=-]{16}))[\w.~+/=-]+/gi;
const COOKIE = /(\bcookie: )[^\r\n"']+/gi;
const URL_PASSWORD = /(:\/\/[^\s/:@"']{0,256}:)[^\s/@"']{1,256}(?=@)/g;
const BEFORE_VALUE = String.raw`(?<!${CURSOR})${SECRET_NAME}(?:\\?["'])?[ \t]{0,4}[:=][ \t]{0,4}|--[a-z-]{0,24}${SECRET_NAME} (?!-)`;
/** A quoted value needs no closing quote, since the text may have been cut. */
const VALUE = /"(?:[^"\\\n]|\\.){1,4096}|'[^'\n]+|\\"[^"\\\n]+|[^\s"'\\&,;(){}[\]<>=]+/;
const ASSIGNMENT = new RegExp(`(${BEFORE_VALUE})(${VALUE.source})`, "gi");
/** What follows a secret's name without being one: a literal, a variable, a type or an authentication scheme. */
const HARMLESS = /^(?:true|false|null|none|undefined|string|str|basic|bearer|token|\$.*|\d{1,5})$/i;
/** These names are everyday words too, as in "a secret: never tell it". */
const SENTENCE = /^(?:token|secret|credentials?|authorization): `?[a-z]{1,15}[`,.]? $/i;
/** In valid JSON: a string, with the colon that makes it a name, or a number long enough to be a secret. */
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:\s*)?|-?\d[\d.eE+-]{5,}/g;

// Some part of every pattern above, also as JSON escapes it. Two quick passes spare nearly all text the slow ones.
const NAME_CLUE = /passw|passph|secret|[isegn_-]key|token(?![s_])|credential|authorization|cookie|bearer/i;
/** Looking back from a rare character is twenty times faster than trying each prefix at each place. */
const FORM_CLUE =
  /[_-](?<=(?:swk|k_live|k_test|gh[oprsu]|_pat|whsec|npm|hf|gsk)_|(?:sk|glpat|xai|pypi|xox.|xapp|----)-)|A(?:KIA|SIA|Iza)|:AA|ya29|eyJ|@(?<=:\\*\/\\*\/[^@]*@)|\\u00[2-7]/;

/** False only where masking finds nothing: not in the text, nor in any text or name that is a part of it. */
export const mayHoldSecret = (text: string): boolean => NAME_CLUE.test(text) || FORM_CLUE.test(text);

/** Whether a field of this name holds a secret, whatever its value looks like. */
export const isSecretName = (name: string): boolean => NAMES_A_SECRET.test(name.slice(-32));

/** What to keep of a field that `isSecretName`. A short number is a count or a flag. */
export function maskedField(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(maskedField);
  const isSecret = typeof value === "number" ? String(value).length > 5 : typeof value === "string" && value !== "";
  return isSecret ? MASK : value;
}

const maskProse = (text: string): string =>
  text
    .replace(PRIVATE_KEY, MASK)
    .replace(KNOWN_TOKEN, MASK)
    .replace(HEADER, `$1${MASK}`)
    .replace(COOKIE, `$1${MASK}`)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(ASSIGNMENT, (whole, name: string, value: string, at: number, all: string) =>
      HARMLESS.test(value) || SENTENCE.test(whole + all[at + whole.length])
        ? whole
        : `${name}${/^\\?["']/.exec(value)?.[0] ?? ""}${MASK}`,
    );

/** Works token by token, which leaves the layout and the digits of long numbers as they were. */
function maskJson(json: string): string {
  let [previousEnd, followsSecretName, inSecretList] = [0, false, false];
  return json.replace(JSON_TOKEN, (token, literal: string | undefined, colon: string | undefined, at: number) => {
    const between = json.slice(previousEnd, at);
    const isSecretValue = followsSecretName && between === "";
    inSecretList = (inSecretList || (followsSecretName && between.startsWith("["))) && !/[\]{]/.test(between);
    [previousEnd, followsSecretName] = [at + token.length, false];

    if ((isSecretValue || inSecretList) && token !== '""') return JSON.stringify(MASK);
    if (literal === undefined) return token;
    const text: string = JSON.parse(literal);
    followsSecretName = colon !== undefined && isSecretName(text);
    const masked = maskSecrets(text);
    return masked === text ? token : JSON.stringify(masked) + (colon ?? "");
  });
}

/** Replaces keys, tokens and passwords that their form or their name gives away. A JSON object or list stays valid JSON. */
export function maskSecrets(text: string): string {
  if (!mayHoldSecret(text)) return text;
  return parseEmbedded(text) === text ? maskProse(text) : maskJson(text);
}
