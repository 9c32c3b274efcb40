import type { Random } from "../src/lib/random.ts";

const VOCABULARY_SIZE = 30_000;
const [CONSONANTS, VOWELS] = ["bcdfghjklmnprstvwz", "aeiou"];

/** Made-up words whose frequencies follow Zipf's law, so that they compress and index about as real text does. */
export class Prose {
  readonly #random: Random;
  readonly #words: string[];

  constructor(random: Random) {
    this.#random = random;
    const letter = (letters: string): string => letters.charAt(random() * letters.length);
    // Frequent words are short ones.
    const wordOf = (rank: number): string =>
      Array.from({ length: 2 + Math.log2(rank + 2) / 2 }, (_, index) => letter(index % 2 ? VOWELS : CONSONANTS)).join(
        "",
      );
    this.#words = Array.from({ length: VOCABULARY_SIZE }, (_, rank) => wordOf(rank));
  }

  word(): string {
    return this.#words[Math.floor(VOCABULARY_SIZE ** this.#random()) - 1] as string;
  }

  text(characters: number): string {
    let text = this.word();
    while (text.length < characters) text += ` ${this.word()}`;
    return text;
  }
}
