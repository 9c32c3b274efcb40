import { messageOf } from "../../lib/text.ts";
import type { Settings } from "../../model/recording/settings.ts";
import type { SpanRecord } from "../../model/recording/spans.ts";
import { Delivery } from "./delivery.ts";
import { drain, type FlushLimits } from "./flush.ts";
import { recoverJournals } from "./journal.ts";
import { LiveSpool } from "./live-spool.ts";
import type { SendFailure } from "./sender.ts";
import { Transport } from "./transport.ts";
import { Warnings } from "./warnings.ts";

/** How long spans gather for one segment, and the most that it holds. */
export const GATHER_MS = 200;
const SEGMENT_CHARS = 2 ** 19;
const SEGMENT_SPANS = 500;
const NO_WAIT: FlushLimits = { idleMs: 0, totalMs: 0 };

/**
 * The one way that spans leave an agent: into the spool, and from there to the endpoint.
 * No method throws, making one touches neither disk nor network, and only a flush keeps the process alive.
 */
export class Outbox {
  readonly warnings: Warnings;
  readonly spool: LiveSpool;
  readonly #settings: Settings;
  #gathered: SpanRecord[] = [];
  #gatheredChars = 0;
  #delivery?: Delivery;
  /** An endpoint that has used up a flush's time gets only a moment until it takes spans. */
  #endpointIsSlow = false;

  constructor(settings: Settings, log: (message: string) => void) {
    this.#settings = settings;
    this.warnings = new Warnings(settings.spoolDir, log);
    this.spool = new LiveSpool(
      settings.spoolDir,
      settings.spoolMaxBytes,
      (spans, reason) => this.warnings.dropped(spans, reason),
      (error) => this.warnings.unwritable(error),
    );
  }

  /** Gathers a span of about `chars` characters. True when that filled a segment, which is then written. */
  add(span: SpanRecord, chars: number): boolean {
    this.#gathered.push(span);
    this.#gatheredChars += chars;
    const isFull = this.#gatheredChars >= SEGMENT_CHARS || this.#gathered.length >= SEGMENT_SPANS;
    if (isFull) this.#writeSegment();
    return isFull;
  }

  /** Spools what has gathered. It is synchronous so that it also works while the process exits. */
  write(): void {
    this.#writeSegment();
    this.warnings.save();
  }

  /** Starts delivering whatever the spool holds. */
  deliver(): void {
    void this.#startDelivery()?.wake();
  }

  /** Writes and syncs, and waits for what the spool then holds to be delivered. Says whether it was. */
  async flush(limits: FlushLimits): Promise<boolean> {
    recoverJournals(this.spool);
    this.write();
    const delivery = this.#startDelivery();
    const ending = delivery && (await drain(this.spool, delivery, this.#endpointIsSlow ? NO_WAIT : limits));
    if (ending === "too_slow") this.#endpointIsSlow = true;
    await this.spool.syncer.finished();
    return ending === "delivered";
  }

  /** Writes, and stops background work until `deliver` or `flush` is called. */
  pause(): void {
    this.write();
    this.#delivery?.pause();
  }

  /** For the end of the process or of recording: what is not on disk after this is counted as lost. */
  close(): void {
    this.pause();
    this.spool.leaveMemory();
    this.spool.syncer.finishNow();
    this.warnings.save(true);
  }

  #writeSegment(): void {
    const spans = this.#gathered;
    [this.#gathered, this.#gatheredChars] = [[], 0];
    try {
      if (spans.length > 0) this.spool.write({ resource: this.#settings.resource, spans });
    } catch (error) {
      this.warnings.warn("spool", `the spool has a fault: ${messageOf(error)}`);
    }
  }

  #startDelivery(): Delivery | undefined {
    const { url, headers } = this.#settings;
    if (url === undefined) return undefined;
    try {
      this.#delivery ??= new Delivery(this.spool, new Transport(url, headers), (refusal) => this.#note(url, refusal));
    } catch (error) {
      this.warnings.warn("delivery", `cannot deliver spans: ${messageOf(error)}`);
    }
    return this.#delivery;
  }

  #note(url: string, refusal: SendFailure | undefined): void {
    if (refusal) {
      const place = this.spool.usesMemory ? "memory" : this.spool.folder;
      const message = `cannot deliver to ${new URL(url).origin} (${refusal.message}); spans wait in ${place}`;
      this.warnings.warn(`delivery ${refusal.status}`, message);
    } else {
      this.#endpointIsSlow = false;
      this.warnings.news.last_export_at = new Date().toISOString();
    }
    this.warnings.save();
  }
}
