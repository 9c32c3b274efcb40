// Large traces are derived one at a time, beside the others.
import { oneAtATime } from "../../lib/one-at-a-time.ts";
import type { Cause } from "../../storage/span-store.ts";

/** A large trace that keeps needing to be derived whole gets a tenth of the time. */
const REST_FACTOR = 9;
const LEAST_REST_MS = 1000;

export class LargeTraces {
  readonly #inTurn = oneAtATime();
  readonly #taken = new Set<string>();
  /** By trace, until when it is not derived whole again, and whether it waits for that. */
  readonly #resting = new Map<string, { until: number; isWaiting: boolean }>();
  #isFinishing = false;

  /** Those that the index should not look at now. New spans can still be added to a trace that rests. */
  setAside(cause: Cause): string[] {
    for (const [traceId, { until }] of this.#resting) if (until <= performance.now()) this.#resting.delete(traceId);
    const resting = [...this.#resting].filter(([, { isWaiting }]) => isWaiting || cause !== "arrived");
    return [...this.#taken, ...resting.map(([traceId]) => traceId)];
  }

  /** For when a trace's root has come, so that its turn is seen to end at once. */
  wake(traceId: string): void {
    this.#resting.delete(traceId);
  }

  /** Does nothing while the trace rests. */
  async derive(traceId: string, work: () => Promise<void>): Promise<void> {
    const rest = this.#resting.get(traceId);
    if (rest) rest.isWaiting = true;
    if (rest || this.#taken.has(traceId)) return;
    this.#taken.add(traceId);
    await this.#inTurn(async () => {
      if (this.#isFinishing) return;
      const before = performance.now();
      // Set first, so that a root which comes meanwhile ends the rest.
      const next = { until: Number.POSITIVE_INFINITY, isWaiting: false };
      this.#resting.set(traceId, next);
      await work().finally(() => {
        next.until = performance.now() + Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - before));
        this.#taken.delete(traceId);
      });
    });
  }

  /** Those that have not begun stay stale, for the next start. */
  finish(): Promise<void> {
    this.#isFinishing = true;
    return this.#inTurn(async () => {});
  }
}
