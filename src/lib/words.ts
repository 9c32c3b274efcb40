// How text is split into words. Stores hold indexes made by these rules, so a change to one needs a new index.

/** Runs of letters and digits, so that nothing a user types is ever query syntax. */
export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];

/** In lower case and without the accents of Latin letters, as SQLite's tokeniser leaves text. */
export const folded = (text: string): string =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/(?<=[a-z])[\u0300-\u036f]+/g, "")
    .normalize();

const UNSPACED_CHARACTER = /[\u0e01-\u0e30\u3040-\u30ff\u3400-\u9fff]/g;

/** Chinese, Japanese and Thai put no spaces between words. A search for all of a query's words takes each character. */
export const spacedByCharacter = (text: string): string => text.replace(UNSPACED_CHARACTER, " $& ");

const UNSPACED_RUN =
  /(?:(?=[\p{L}\p{M}])[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])+/gu;

/** A search for any of a query's words takes pairs of such characters, since one alone would match almost anything. */
export const spacedByPair = (text: string): string =>
  text.replace(UNSPACED_RUN, (run) => {
    const characters = [...run];
    const pairs = characters.slice(1).map((second, index) => characters[index] + second);
    return ` ${pairs.join(" ") || run} `;
  });
