import { type Random, seededRandom } from "../../lib/random.ts";

/** Seeded chance, so that every demo tells the same story. */
export class Dice {
  readonly #next: Random;

  constructor(seed = 20_260_115) {
    this.#next = seededRandom(seed);
  }

  /** Dice of their own, whose throws leave these as they are. */
  split(): Dice {
    return new Dice(this.between(0, 2 ** 30));
  }

  chance(probability: number): boolean {
    return this.#next() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.#next() * (most - least + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }

  /** Mostly near `typical`, now and then several times as much, as latencies are. */
  around(typical: number): number {
    return Math.round(typical * (0.6 + this.#next() * 0.8) * (this.chance(0.06) ? 3 : 1));
  }
}
