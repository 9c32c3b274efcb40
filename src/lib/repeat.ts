import { setTimeout as sleep } from "node:timers/promises";

/**
 * Runs `work` until `signal` aborts, pausing for the milliseconds that it returns, or `retryMs` when it fails.
 * Of a run of failures only the first is reported.
 */
export async function repeat(
  work: () => Promise<number>,
  { signal, retryMs, onFailure }: { signal: AbortSignal; retryMs: number; onFailure(error: unknown): void },
): Promise<void> {
  let isFailing = false;
  while (!signal.aborted) {
    let pause = retryMs;
    try {
      pause = await work();
      isFailing = false;
    } catch (error) {
      if (!isFailing) onFailure(error);
      isFailing = true;
    }
    await sleep(pause, undefined, { signal }).catch(() => {});
  }
}
