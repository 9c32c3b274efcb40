import { messageOf } from "../../lib/text.ts";
import { describeSpan } from "../../model/recording/describe.ts";
import type { Settings } from "../../model/recording/settings.ts";
import type { SpanRecord } from "../../model/recording/spans.ts";
import type { Step } from "../../model/recording/steps.ts";
import type { FlushLimits } from "./flush.ts";
import { GATHER_MS, Outbox } from "./outbox.ts";

const FLUSH_LIMITS: FlushLimits = { idleMs: 2000, totalMs: 2000 };

export type Logger = Pick<Console, "warn">;

const contentChars = ({ attributes }: SpanRecord): number =>
  Object.values(attributes).reduce<number>((sum, value) => sum + (typeof value === "string" ? value.length : 0), 0);

/** Takes finished steps from a host's hooks, and masks and spools them later. No method throws. */
export class Recorder {
  readonly settings: Settings;
  readonly #outbox: Outbox;
  /** By span id, so a turn that is reported again before it was written goes out once. */
  readonly #pending = new Map<string, Step>();
  #timer?: NodeJS.Timeout;

  constructor(settings: Settings, logger: Logger) {
    this.settings = settings;
    this.#outbox = new Outbox(settings, (message) => logger.warn(`spanwheel: ${message}`));
  }

  record(step: Step): void {
    this.#pending.set(step.spanId, step);
    this.#writeSoon();
  }

  sawHook(name: string): void {
    this.#outbox.warnings.news.last_hook = { name, at: new Date().toISOString() };
    this.#writeSoon();
  }

  warn(topic: string, message: string): void {
    this.#outbox.warnings.warn(topic, message);
  }

  /** Starts delivering whatever the spool holds. */
  deliver(): void {
    this.#outbox.deliver();
  }

  /** Spools everything recorded so far. */
  write(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [id, step] of this.#pending) {
      this.#pending.delete(id);
      try {
        const { traceId, spanId, parentSpanId, turnId, start, end } = step;
        const span = { traceId, spanId, parentSpanId, turnId, start, end, ...describeSpan(step, this.settings) };
        this.#outbox.add(span, contentChars(span));
      } catch (error) {
        this.#outbox.spool.drop([step], `they cannot be serialised (${messageOf(error)})`);
      }
    }
    this.#outbox.write();
  }

  /** Writes, then gives delivery a moment. */
  async flush(): Promise<void> {
    this.write();
    await this.#outbox.flush(FLUSH_LIMITS);
  }

  /** Stops background work until something is recorded or `deliver` is called. */
  pause(): void {
    this.write();
    this.#outbox.pause();
  }

  /** For the end of the process, or of these settings. */
  close(): void {
    this.write();
    this.#outbox.close();
  }

  #writeSoon(): void {
    this.#timer ??= setTimeout(() => {
      const hasSpans = this.#pending.size > 0;
      this.write();
      if (hasSpans) this.deliver();
    }, GATHER_MS).unref();
  }
}
