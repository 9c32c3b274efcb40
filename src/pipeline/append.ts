import { Refusal } from "../lib/errors.ts";
import type { Arrival, ArrivalResult, SpanStore } from "../storage/span-store.ts";

export type Append = (arrivals: Arrival[]) => Promise<ArrivalResult[]>;

interface Waiter extends PromiseWithResolvers<ArrivalResult[]> {
  arrivals: Arrival[];
}

/** An append resolves once its spans are on disk. Those that wait together share one synced commit. */
export function groupCommits(traces: SpanStore): Append {
  const waiters: Waiter[] = [];
  let isCommitting = false;

  async function drain(): Promise<void> {
    isCommitting = true;
    while (waiters.length > 0) {
      const group = waiters.splice(0);
      try {
        const results = await traces.append(group.flatMap(({ arrivals }) => arrivals));
        for (const { arrivals, resolve } of group) resolve(results.splice(0, arrivals.length));
      } catch (cause) {
        for (const { reject } of group)
          reject(new Refusal("unavailable", "the spans could not be stored; retry shortly", { cause }));
      }
    }
    isCommitting = false;
  }

  return async (arrivals) => {
    if (arrivals.length === 0) return [];
    const waiter = { arrivals, ...Promise.withResolvers<ArrivalResult[]>() };
    waiters.push(waiter);
    if (!isCommitting) void drain();
    return waiter.promise;
  };
}
