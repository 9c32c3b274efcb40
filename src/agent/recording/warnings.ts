import { messageOf } from "../../lib/text.ts";
import { type HealthFile, updateHealth } from "../../model/spool/health.ts";

const REPEAT_WARNING_MS = 10 * 60_000;

/** Tells the agent's log and the health file of faults and losses, without flooding the log. */
export class Warnings {
  /** What the health file has not been told yet. */
  news: Partial<HealthFile> = {};
  /** By this process, since it started. */
  droppedSpans = 0;
  readonly #spoolDir: string;
  readonly #log: (message: string) => void;
  readonly #warnedAt = new Map<string, number>();
  /** Drops that the log has not been told of, by topic. */
  readonly #untold = new Map<string, { spans: number; reason: string }>();
  #toldOfDisk = false;
  #hasNewDrops = false;

  constructor(spoolDir: string, log: (message: string) => void) {
    this.#spoolDir = spoolDir;
    this.#log = log;
  }

  /** Notes a fault, and logs it unless one on the same topic was logged lately. Says whether it did. */
  warn(topic: string, message: string): boolean {
    this.news.last_error = { message, at: new Date().toISOString() };
    if (Date.now() - (this.#warnedAt.get(topic) ?? 0) < REPEAT_WARNING_MS) return false;
    this.#warnedAt.set(topic, Date.now());
    this.#log(message);
    return true;
  }

  dropped(spans: number, reason: string): void {
    this.droppedSpans += spans;
    this.news.dropped_spans = (this.news.dropped_spans ?? 0) + spans;
    // After a colon come the endpoint's own words, which may differ each time.
    const topic = reason.replace(/:.*/, "");
    this.#untold.set(topic, { spans: spans + (this.#untold.get(topic)?.spans ?? 0), reason });
    this.#hasNewDrops = true;
  }

  unwritable(error: unknown): void {
    if (this.#toldOfDisk) return;
    this.#toldOfDisk = true;
    const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    this.warn(
      "disk",
      `cannot write to ${this.#spoolDir} (${cause}), so spans wait in memory and do not outlast this process; ` +
        "set SPANWHEEL_SPOOL_DIR to a writable folder",
    );
  }

  /** With `isLast`, every drop so far is logged, however lately others were. */
  save(isLast = false): void {
    for (const [topic, { spans, reason }] of this.#hasNewDrops || isLast ? this.#untold : []) {
      if (isLast) this.#warnedAt.delete(topic);
      if (this.warn(topic, `dropped ${spans} span(s) because ${reason}`)) this.#untold.delete(topic);
    }
    this.#hasNewDrops = false;
    try {
      if (Object.keys(this.news).length > 0) updateHealth(this.#spoolDir, this.news);
      this.news = {};
    } catch (error) {
      this.unwritable(error);
    }
  }
}
