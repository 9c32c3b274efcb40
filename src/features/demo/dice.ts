/** Seeded chance, so that every demo tells the same story. */
export class Dice {
  #state: number;

  constructor(seed = 20_260_115) {
    this.#state = (seed % 2_147_483_646) + 1;
  }

  /** Dice of their own, whose throws leave these as they are. */
  split(): Dice {
    return new Dice(this.between(0, 2 ** 30));
  }

  /** From 0 up to 1, by the Park-Miller generator. */
  #next(): number {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return this.#state / 2_147_483_647;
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
