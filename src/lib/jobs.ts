import type { Log } from "./log.ts";
import { repeat } from "./repeat.ts";

/** Background work, which the service repeats until it stops. Replicas run the same jobs at the same time. */
export interface Job {
  /** Completes "could not …" in the log. */
  task: string;
  /** Does one step, and gives the milliseconds until the next. */
  step(signal: AbortSignal): Promise<number>;
  /** The pause after a step that failed. */
  retryMs?: number;
  /** Waits, after the last step, for work that steps have left running. */
  finish?(): Promise<unknown>;

  // An idle project is closed. It is opened again at midnight, when a queued job is due, and as these three say.
  /** The pause after a step that found nothing to do. A shorter one, or else none, means that more work waits. */
  idleMs?: number;
  /** When there is next work, though no request comes. What was due before `since` has had its step. */
  dueAt?(since: number): Promise<number | undefined>;
  /** Work is running that must not be cut short to make room for another project. */
  mustStayOpen?(): boolean;
}

/** Each job runs apart from the others, so that a slow one holds up none. Resolves when all have stopped. */
export async function runJobs(jobs: Job[], log: Log, signal: AbortSignal): Promise<void> {
  await Promise.all(
    jobs.map(({ task, step, retryMs = 5000, finish }) =>
      repeat(() => step(signal), {
        signal,
        retryMs,
        onFailure: (error) => log.error({ err: error }, `could not ${task}; retrying`),
      }).then(finish),
    ),
  );
}
