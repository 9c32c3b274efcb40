// The background work of an open project, watched so that it is known when the project can be closed, and until when.
import { type Job, runJobs } from "../lib/jobs.ts";
import type { Log } from "../lib/log.ts";
import { DAY } from "../lib/time.ts";

/** When a job that failed is tried again, if nothing else opens its project before. */
export const RETRY_CLOSED_MS = 5 * 60_000;
/** A step that only looks for work is over sooner. */
const LOOK_MS = 250;

interface Watched {
  job: Job;
  /** When the step in progress began. */
  runningSince?: number;
  /** When the last finished step began, and how it ended. */
  last?: { began: number; ended: "idle" | "busy" | "failed" };
}

export class ProjectWork {
  readonly #watched: Watched[];
  readonly #nextQueuedAt: (since: number) => Promise<number | undefined>;
  readonly #stopping = new AbortController();
  readonly #working: Promise<void>;

  constructor(jobs: Job[], nextQueuedAt: (since: number) => Promise<number | undefined>, log: Log) {
    this.#watched = jobs.map((job) => ({ job }));
    this.#nextQueuedAt = nextQueuedAt;
    const steps = this.#watched.map((one): Job => ({ ...one.job, step: (signal) => this.#step(one, signal) }));
    this.#working = runJobs(steps, log, this.#stopping.signal);
  }

  async #step(watched: Watched, signal: AbortSignal): Promise<number> {
    const began = Date.now();
    watched.runningSince = began;
    try {
      const pause = await watched.job.step(signal);
      if (!signal.aborted) watched.last = { began, ended: pause < (watched.job.idleMs ?? 1) ? "busy" : "idle" };
      return pause;
    } catch (error) {
      if (!signal.aborted) watched.last = { began, ended: "failed" };
      throw error;
    } finally {
      watched.runningSince = undefined;
    }
  }

  /** Every job has looked at all that happened before this time. */
  get seenUntil(): number {
    return Math.min(...this.#watched.map(({ last }) => last?.began ?? 0));
  }

  get mustStayOpen(): boolean {
    return this.#watched.some(({ job }) => job.mustStayOpen?.());
  }

  get isWorking(): boolean {
    const now = Date.now();
    return this.#watched.some(({ last, runningSince = now }) => !last || now - runningSince > LOOK_MS);
  }

  /** When there is next something to do, though no request comes. At the latest it is midnight, when data expires. */
  async dueAt(): Promise<number> {
    const [now, since] = [Date.now(), this.seenUntil];
    if (this.mustStayOpen || this.#watched.some(({ last }) => !last || last.ended === "busy")) return now;
    const retryAt = now + RETRY_CLOSED_MS;
    const asked = this.#watched.map(async ({ job, last }) => (last?.ended === "failed" ? retryAt : job.dueAt?.(since)));
    const times = await Promise.all([...asked, this.#nextQueuedAt(since)].map((time) => time.catch(() => retryAt)));
    return Math.min((Math.floor(since / DAY) + 1) * DAY, ...times.filter((time) => time !== undefined));
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#working;
  }
}
