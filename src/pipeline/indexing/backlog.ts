// Holds senders back while the index is seconds behind, so that what was taken is soon readable.
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../lib/errors.ts";

const MAX_BACKLOG_BYTES = 24 * 1024 * 1024;
const [PAUSE_MS, PATIENCE_MS] = [100, 2000];

export class Backlog {
  readonly measure: () => Promise<number>;
  /** What was last measured, and all that has come since. */
  #atMost = 0;
  #measuring: Promise<void> | undefined;

  constructor(measure: () => Promise<number>) {
    this.measure = measure;
  }

  add(bytes: number): void {
    this.#atMost += bytes;
  }

  /** Waits a while before it refuses, since a sender that is refused pauses for a whole second. */
  async awaitRoom(): Promise<void> {
    const deadline = performance.now() + PATIENCE_MS;
    while (this.#atMost > MAX_BACKLOG_BYTES) {
      if (performance.now() > deadline) throw new Refusal("unavailable", "the index is behind; retry shortly");
      this.#measuring ??= this.#update().finally(() => {
        this.#measuring = undefined;
      });
      await this.#measuring;
    }
  }

  async #update(): Promise<void> {
    const before = this.#atMost;
    const measured = await this.measure();
    this.#atMost += measured - before;
    if (this.#atMost > MAX_BACKLOG_BYTES) await sleep(PAUSE_MS);
  }
}
