/** Lets a fixed number of callers in at once, in the order in which they came. */
export class Slots {
  readonly #waiting = new Set<() => void>();
  #left: number;

  constructor(count: number) {
    this.#left = count;
  }

  /** False if none came free in time. */
  async take(patienceMs: number): Promise<boolean> {
    if (this.#left > 0) {
      this.#left--;
      return true;
    }
    return new Promise((resolve) => {
      const settle = (isTaken = true): void => {
        clearTimeout(deadline);
        this.#waiting.delete(settle);
        resolve(isTaken);
      };
      const deadline = setTimeout(settle, patienceMs, false);
      this.#waiting.add(settle);
    });
  }

  free(): void {
    const [next] = this.#waiting;
    if (next) next();
    else this.#left++;
  }
}
