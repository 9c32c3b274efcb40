import { setImmediate } from "node:timers/promises";

const LEAST_SLICE_MS = 1;

/** Long work's share of the event loop. Each slice lasts as long as the wait before it, so a flood cannot starve it. */
export class EventLoopShare {
  #until = 0;

  get isSpent(): boolean {
    return performance.now() >= this.#until;
  }

  async giveWay(): Promise<void> {
    const left = performance.now();
    await setImmediate();
    const back = performance.now();
    this.#until = back + Math.max(LEAST_SLICE_MS, back - left);
  }
}
