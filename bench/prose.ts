import type { Random } from "../src/lib/random.ts";

const VOCABULARY_SIZE = 30_000;
const [CONSONANTS, VOWELS] = ["bcdfghjklmnprstvwz", "aeiou"];
/** Room for the longest word and its space. */
const WORD_BYTES = 12;
/** Ranks as often as Zipf's law has them, the rarest at least once: a look-up is cheaper than a power. */
const DRAWS = 2 ** 19;
const RANKS = new Uint16Array(DRAWS).map((_, draw) => VOCABULARY_SIZE ** (draw / DRAWS) - 1);

/** Made-up words whose frequencies follow Zipf's law, so that they compress and index about as real text does. */
export class Prose {
  readonly #random: Random;
  readonly #words = new DataView(new ArrayBuffer(VOCABULARY_SIZE * WORD_BYTES));
  /** Frequent words are short ones. */
  readonly #lengths = new Uint8Array(VOCABULARY_SIZE).map((_, rank) => 2 + Math.log2(rank + 2) / 2);
  #page = Buffer.alloc(0);
  #pageView = new DataView(this.#page.buffer);

  constructor(random: Random) {
    this.#random = random;
    for (const [rank, length] of this.#lengths.entries()) {
      for (let index = 0; index <= length; index++) {
        const letters = index === length ? " " : index % 2 ? VOWELS : CONSONANTS;
        this.#words.setUint8(rank * WORD_BYTES + index, letters.charCodeAt(random() * letters.length));
      }
    }
  }

  word(): string {
    return this.text(1);
  }

  /** Whole words, to at least this length. They are copied as bytes, since joining strings takes several times longer. */
  text(characters: number): string {
    if (this.#page.length < characters + 2 * WORD_BYTES) {
      this.#page = Buffer.alloc(Math.ceil(characters) + 2 * WORD_BYTES);
      this.#pageView = new DataView(this.#page.buffer);
    }
    let end = 0;
    do {
      const rank = RANKS[Math.floor(this.#random() * DRAWS)] as number;
      for (let at = 0; at < WORD_BYTES; at += 4)
        this.#pageView.setInt32(end + at, this.#words.getInt32(rank * WORD_BYTES + at));
      end += (this.#lengths[rank] as number) + 1;
    } while (end <= characters);
    return this.#page.toString("latin1", 0, end - 1);
  }
}
