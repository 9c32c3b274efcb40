// A name is what the audit log shows of a person, so no two may look alike and none may hide anything.
import { z } from "zod";

const MAX_LENGTH = 128;
/** No colon, which marks the audit log's actors that are not people. */
const ALLOWED = /^[\p{L}\p{N}][\p{L}\p{N}\p{M} ._@+'·・-]*$/u;
const HIDDEN = /\p{Default_Ignorable_Code_Point}|\p{M}{5}/u;
const SIMILAR_ALPHABETS = [
  /\p{sc=Latin}/u,
  /\p{sc=Cyrillic}/u,
  /\p{sc=Greek}/u,
  /\p{sc=Armenian}/u,
  /\p{sc=Cherokee}/u,
];
/** Each Latin letter, and the small letters that are drawn like it. */
const TWINS = "aаαɑ bь cсϲᴄ dԁ eе gɡց hһհ iіιıɩ jјϳ kκк lӏǀ nո oоοօᴏ pрρ qԛզ sѕꜱ uυս vνѵᴠ wԝաᴡ xхχ yуγү zᴢ";
const LATIN_TWIN = new Map(
  TWINS.split(" ").flatMap(([latin, ...twins]) => twins.map((twin) => [twin, latin] as const)),
);

/** One spelling for all the ways to type a name. Indic and Persian keyboards may put a joiner between two letters. */
export const normalName = (typed: string): string =>
  typed
    .replace(/(?<=[^\p{ASCII}])[\u200c\u200d]/gu, "")
    .normalize("NFKC")
    .toLowerCase()
    .normalize()
    .replaceAll("’", "'")
    .trim()
    .replace(/ +/g, " ");

const shapeOf = (name: string): string =>
  Array.from(normalName(name).normalize("NFD"), (letter) => LATIN_TWIN.get(letter) ?? letter).join("");

export const looksAlike = (one: string, other: string): boolean => shapeOf(one) === shapeOf(other);

const mixesAlphabets = (name: string): boolean =>
  name.split(/[^\p{L}\p{M}]/u).some((word) => SIMILAR_ALPHABETS.filter((letters) => letters.test(word)).length > 1);

/** A name that is to be looked up. */
export const TypedName = z.string().min(1).max(1024);

/** A name for a new operator. */
export const OperatorName = z
  .string()
  .max(1024, { abort: true, message: `must be at most ${MAX_LENGTH} characters` })
  .overwrite(normalName)
  .refine((name) => [...name].length <= MAX_LENGTH, `must be at most ${MAX_LENGTH} characters`)
  .refine(
    (name) => ALLOWED.test(name) && !HIDDEN.test(name),
    "must start with a letter or digit, and hold only those, spaces and . _ @ + ' -",
  )
  .refine((name) => !mixesAlphabets(name), "must not mix alphabets, such as Latin and Cyrillic, within a word");
