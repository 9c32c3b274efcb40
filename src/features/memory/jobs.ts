import type { Job } from "../../lib/jobs.ts";
import { DAY } from "../../lib/time.ts";
import type { Context } from "../feature.ts";
import { updateRecallOutcomes } from "./recall-outcomes.ts";
import { learnFromNext, queueFailures, queueFeedback } from "./reflection-jobs.ts";
import type { MemoryStores } from "./stores.ts";

const IDLE_MS = 1000;
/** Leaves the writer to ingest between batches. */
const BUSY_MS = 50;
const SCAN_MS = 30_000;

const pause = (...hasMore: boolean[]): number => (hasMore.includes(true) ? BUSY_MS : IDLE_MS);

export const memoryJobs = ({ store, log }: Context<MemoryStores>): Job[] => [
  {
    task: "tie recalls to their turns",
    step: async () => pause(await queueFeedback(store), await updateRecallOutcomes(store, Date.now())),
    idleMs: IDLE_MS,
  },
  {
    task: "look for failed turns",
    async step() {
      await queueFailures(store, Date.now());
      await store.reflections.prune(Date.now() - 2 * DAY);
      return SCAN_MS;
    },
  },
  {
    task: "learn from feedback",
    step: async (signal) => pause(await learnFromNext(store, log, signal)),
    idleMs: IDLE_MS,
  },
];
