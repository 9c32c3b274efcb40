// The names that secrets go by, and what tells a secret from other things that follow such a name.

const KEY_KINDS =
  "api|access|secret|private|signing|encryption|master|license|account|subscription|client|app|auth|admin|service|role";
/** Nearly anything under these names is a secret. */
const CERTAIN = `pass(?:wor[dt]|wd|phrase|code)|secret|(?:${KEY_KINDS})[ _-]?key|(?:api|access|auth|refresh|bearer|bot|session)[ _-]?token`;
/** These are everyday words too, so the value decides. */
const DOUBTFUL = "token|credentials?|authorization|cookie|pwd|(?<![a-z])(?:pass|pw|auth)";
/** Without a cursor an agent's next call makes no sense. */
const NO_SECRET = "(?:page|next|continuation|sync|cursor|idempotency)[ _-]?token|boarding[ _-]?pass";
const VARIANT = String.raw`(?:_(?:\d{1,2}|base|prod|production|staging|dev|test|live|value|old|new|confirm|confirmation))?`;

/** The first group is set for a certain name. */
export const SECRET_NAME = `(?:(${CERTAIN})|(?:${DOUBTFUL})(?<!${NO_SECRET}))${VARIANT}`;
/** Some part of every name, found from its rarest letters. */
export const NAME_CLUE =
  /k(?:ey|en(?<=token)(?!s|_count)|ie(?<=cookie))|ss(?<=pass)(?![ei])|w(?<=pw)|cre(?:t(?<=secret)|dential)|uth(?<=auth)|bearer|=(?<=sig=|signature=)/i;

const ENDS_IN_NAME = new RegExp(`${SECRET_NAME}$`, "i");
const ENDS_IN_VARIABLE = /[A-Z\d]_(?:KEY|PASS|TOKEN)$/;

/** A variable, a blank to fill in, or what was masked before. */
export const STAND_IN =
  /^(?:\$[{(]|\$[A-Z_]+\b|\$[a-z_]+$|\{\{|\{\w+\}|<[\w /|-]{1,64}>|%[s(]|\[masked|\[redacted|\*{3}|x{4}|\.{3}|…|your[ _-])/i;

/** What is said of a secret, and the types and literals that stand for one in code. */
const REMARKS = new Set(
  `true false null none nil undefined yes no on off ok n/a string str bytes text int number bool boolean any object
  secretstr basic bearer token password secret key include omit same-origin invalid valid incorrect correct wrong right
  empty blank optional mandatory necessary unknown absent present weak strong short long secure insecure safe unsafe
  private public hidden stolen lost forgotten broken gone bad good fine new old set unset reset sent different same
  here there below above this that it not also now mine ready important confidential case-sensitive temporary mismatch
  error failure success timeout unique simple easy complex what always already almost somehow something oauth2`.split(
    /\s+/,
  ),
);
export const isRemark = (word: string): boolean =>
  REMARKS.has(word.toLowerCase()) || /^[a-z]{2,14}(?:ed|ing|[ai]ble|ive|[elt]ly)$/i.test(word);

/** An address, a date or a standard, as in "reset your password: https://…". */
export const isReference = (value: string): boolean =>
  /^(?:https?:\/\/|\d{4}-\d\d-\d\d(?:T|$)|(?:SHA|AES|UTF)-?\d+$)/.test(value);

/** Unlike a word, a name in code or a small number. */
export const looksRandom = (value: string): boolean =>
  value.length >= 6 && !/\s/.test(value) && (/\d|[!@#$%^&*+=~]./.test(value) || /^[a-z]{20,}$/i.test(value));

/** Long enough to be a key where the name says little. Ids and paths are not. */
export const looksLikeKey = (value: string): boolean =>
  /^(?=[^\d]*\d)[\w+/=%-]{20,}$/.test(value) && /(?=[a-z]{0,15}\d)(?=\d{0,15}[a-z])[a-z\d]{16}/i.test(value);

/** Whether a field of this name can hold a secret that its form does not give away. */
export function isSecretName(name: string): boolean {
  const end = name.slice(-48);
  return ENDS_IN_NAME.test(end) || ENDS_IN_VARIABLE.test(end);
}

/** Whether this is a secret, as the whole value of a field that `isSecretName`. */
export function isSecretValue(name: string, value: string): boolean {
  if (value === "" || STAND_IN.test(value)) return false;
  const [end, certain] = ENDS_IN_NAME.exec(name.slice(-48)) ?? [];
  if (certain) return !REMARKS.has(value.toLowerCase()) || /^(?:password|secret)$/i.test(value);
  if (end === undefined) return name.endsWith("_KEY") ? looksLikeKey(value) : !isRemark(value);
  if (/^pwd$/i.test(end)) return !/^(?:[/~]|[a-z]:\\)/i.test(value);
  if (/^cookie$/i.test(end) && value.includes("=")) return true;
  if (isReference(value) || REMARKS.has(value) || /^\d{1,7}$/.test(value)) return false;
  return looksRandom(value) || /^(?:basic|bearer|token|bot) (?![[<{$%])\S+$/i.test(value);
}
