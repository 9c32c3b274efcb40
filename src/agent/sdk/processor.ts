import { type Context, trace } from "@opentelemetry/api";
import type { ReadableSpan, Span, SpanProcessor } from "@opentelemetry/sdk-trace";
import { messageOf } from "../../lib/text.ts";
import { GEN_AI, OPERATION } from "../../model/attributes.ts";
import { type Batch, toRecord } from "../../model/recording/spans.ts";
import { maskSecrets } from "../../model/secrets.ts";
import { totalOf } from "../../model/spool/spool.ts";
import type { FlushLimits } from "../recording/flush.ts";
import { Journal } from "../recording/journal.ts";
import { GATHER_MS, Outbox } from "../recording/outbox.ts";
import type { Config } from "./settings.ts";
import type { SpanCounts } from "./types.ts";

const WHEN_ASKED: FlushLimits = { idleMs: 5000, totalMs: 30_000 };
const AT_EXIT: FlushLimits = { idleMs: 2000, totalMs: 10_000 };

function asJson(_name: string, value: unknown): unknown {
  // A framework's content comes unmasked. A single word may be an id, which only the service can tell from a secret.
  if (typeof value === "string") return /[\s"]/.test(value) ? maskSecrets(value) : value;
  // JSON has no form for these values of an attribute.
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  return typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)) ? String(value) : value;
}

/** Puts each span of a provider on disk as it ends, and has the outbox deliver it. */
export class SpoolProcessor implements SpanProcessor {
  readonly #outbox: Outbox;
  readonly #journal: Journal;
  readonly #resource: Batch["resource"];
  /** The outermost turn around each span, which counts as incomplete if the span is lost. */
  readonly #turnIds = new WeakMap<object, string>();
  #timer?: NodeJS.Timeout;
  /** At first, since an earlier run may have left spans. */
  #needsFlush = true;
  #lostAtLastFlush = 0;
  #closed?: Promise<boolean>;

  constructor({ settings, warn }: Config) {
    this.#outbox = new Outbox(settings, warn);
    this.#journal = new Journal(settings.spoolDir);
    this.#resource = settings.resource;
    process.on("beforeExit", this.#beforeExit).on("exit", this.#close);
    this.#deliverSoon();
  }

  onStart(span: Span, context: Context): void {
    const isTurn = span.attributes[GEN_AI.operation] === OPERATION.agent;
    const parent = trace.getSpan(context);
    const turnId = (parent && this.#turnIds.get(parent)) ?? (isTurn ? span.spanContext().spanId : undefined);
    if (turnId) this.#turnIds.set(span, turnId);
  }

  onEnd(span: ReadableSpan): void {
    const record = toRecord(span, this.#turnIds.get(span) ?? span.spanContext().spanId);
    try {
      const line = JSON.stringify({ resource: this.#resource, spans: [record] }, asJson);
      this.#journal.append(line);
      // Read back, so that the segment holds what the journal does, whatever becomes of the span's values.
      if (this.#outbox.add(JSON.parse(line).spans[0], line.length)) this.#journal.clear();
    } catch (error) {
      this.#outbox.spool.drop([record], `they cannot be serialised (${messageOf(error)})`);
    }
    this.#needsFlush = true;
    if (!this.#closed) this.#deliverSoon();
  }

  counts(): SpanCounts {
    this.#write();
    if (!this.#closed) this.#deliverSoon();
    return { waiting: totalOf(this.#outbox.spool.segments(), "spans"), lost: this.#outbox.warnings.droppedSpans };
  }

  /** True when every span has been delivered, and none was lost since the last flush. */
  async flush(limits = WHEN_ASKED): Promise<boolean> {
    this.#needsFlush = false;
    this.#write();
    const delivered = await this.#outbox.flush(limits);
    const [before, lost] = [this.#lostAtLastFlush, this.#outbox.warnings.droppedSpans];
    this.#lostAtLastFlush = lost;
    return delivered && lost === before;
  }

  stop(): Promise<boolean> {
    this.#closed ??= this.flush().finally(this.#close);
    return this.#closed;
  }

  async forceFlush(): Promise<void> {
    await this.flush();
  }

  async shutdown(): Promise<void> {
    await this.stop();
  }

  readonly #beforeExit = (): void => {
    // The flush is work itself, after which this event comes again.
    if (this.#needsFlush) void this.flush(AT_EXIT).then(() => this.#outbox.pause());
  };

  readonly #close = (): void => {
    process.off("beforeExit", this.#beforeExit).off("exit", this.#close);
    this.#write();
    this.#outbox.close();
  };

  #write(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#outbox.write();
    this.#journal.clear();
  }

  #deliverSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#write();
      this.#outbox.deliver();
    }, GATHER_MS).unref();
  }
}
