import type { Log } from "../../lib/log.ts";
import { repeat } from "../../lib/repeat.ts";
import { DAY } from "../../lib/time.ts";
import { noteFailures, noteFeedback, studyNext } from "./occasions.ts";
import { settleRecalls } from "./settle.ts";
import type { MemoryStores } from "./stores.ts";

const IDLE_MS = 1000;
/** Leaves the writer to ingest between batches. */
const BUSY_MS = 50;
const SCAN_MS = 30_000;

/** The loops run apart, so that a slow model holds up no counts. */
export async function runReflection(stores: MemoryStores, log: Log, signal: AbortSignal): Promise<void> {
  const loop = (task: string, work: (now: number) => Promise<number>): Promise<void> =>
    repeat(() => work(Date.now()), {
      signal,
      retryMs: 5 * IDLE_MS,
      onFailure: (error) => log.error({ err: error }, `could not ${task}; retrying`),
    });
  const pause = (...hasMore: boolean[]): number => (hasMore.includes(true) ? BUSY_MS : IDLE_MS);
  await Promise.all([
    loop("tie recalls to their turns", async (now) =>
      pause(await noteFeedback(stores, now), await settleRecalls(stores, now)),
    ),
    loop("learn from feedback", async (now) => pause(await studyNext(stores, log, now, signal))),
    loop("look for failed turns", async (now) => {
      await noteFailures(stores, now);
      await stores.reflections.prune(now - 2 * DAY);
      return SCAN_MS;
    }),
  ]);
}
