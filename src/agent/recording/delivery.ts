import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../lib/text.ts";
import type { Batch } from "../../model/recording/spans.ts";
import type { Segment, Spool } from "../../model/spool/spool.ts";
import { recoverJournals } from "./journal.ts";
import { type Lock, lockSpool } from "./lock.ts";
import { Sender, type SendFailure } from "./sender.ts";
import type { Transport } from "./transport.ts";

/** Below the 4 MiB that receivers commonly allow. */
const MAX_REQUEST_BYTES = 2 * 2 ** 20;
const FIRST_RETRY_MS = 500;
/** Also how soon spans that another process left behind are noticed. */
const LONGEST_PAUSE_MS = 10_000;

/** Drains a spool to an endpoint in the background. A file is removed only after its spans were acknowledged. */
export class Delivery {
  /** Why the latest round stopped short. */
  refusal?: SendFailure;
  readonly #spool: Spool;
  readonly #sender: Sender;
  readonly #onResult: (refusal?: SendFailure) => void;
  /** How often each segment was refused. Those go last and alone, so that they block no others. */
  #refusals = new Map<string, number>();
  #failures = 0;
  #outage = false;
  #running = false;
  #notBefore = 0;
  #paused = new AbortController();
  #again = false;
  #round?: Promise<void>;
  #lock?: Lock;
  #timer?: NodeJS.Timeout;

  constructor(spool: Spool, transport: Transport, onResult: (refusal?: SendFailure) => void) {
    this.#spool = spool;
    this.#onResult = onResult;
    this.#sender = new Sender(transport, spool);
  }

  /** Delivers what is spooled, unless the endpoint is down and a retry is already planned. Never rejects. */
  async wake(): Promise<void> {
    if (this.#running && this.#outage) return;
    this.#running = true;
    await this.#run();
    // The round that was joined may have looked at the spool for the last time already.
    if (this.#again && this.#running && !this.#outage) void this.#run();
    await this.#round;
  }

  /** As `wake`, but a planned retry is made now, unless the endpoint has named its time. */
  hurry(): Promise<void> {
    if (Date.now() >= this.#notBefore) this.#outage = false;
    return this.wake();
  }

  /** Stops until the next `wake`. */
  pause(): void {
    this.#running = false;
    clearTimeout(this.#timer);
    this.#paused.abort();
    this.#paused = new AbortController();
    this.#unlock();
  }

  #run(): Promise<void> {
    this.#again = true;
    this.#round ??= this.#drain().finally(() => {
      this.#round = undefined;
      if (this.#running) this.#timer = setTimeout(() => this.#run(), this.#pauseMs()).unref();
    });
    return this.#round;
  }

  #pauseMs(): number {
    if (this.#failures === 0) return this.#again ? FIRST_RETRY_MS : LONGEST_PAUSE_MS;
    const backoff = Math.min(FIRST_RETRY_MS * 2 ** (this.#failures - 1), LONGEST_PAUSE_MS);
    return Math.max(backoff, this.#notBefore - Date.now());
  }

  async #drain(): Promise<void> {
    clearTimeout(this.#timer);
    this.refusal = undefined;
    try {
      while (this.#again && this.#running) {
        recoverJournals(this.#spool);
        const queue = this.#queue();
        if (queue.length > 0) this.#lock ??= lockSpool(this.#spool.folder);
        if (queue.length > 0 && !this.#lock) return;
        this.#again = false;
        while (queue.length > 0 && this.#running) if (!(await this.#sendFrom(queue))) return;
      }
    } catch (error) {
      this.#failures++;
      this.refusal = { message: messageOf(error) };
      this.#onResult(this.refusal);
    } finally {
      this.#unlock();
    }
  }

  #unlock(): void {
    this.#lock?.release();
    this.#lock = undefined;
  }

  #queue(): Segment[] {
    const segments = this.#spool.segments();
    const names = new Set(segments.map(({ name }) => name));
    this.#refusals = new Map([...this.#refusals].filter(([name]) => names.has(name)));
    return segments.sort((a, b) => (this.#refusals.get(a.name) ?? 0) - (this.#refusals.get(b.name) ?? 0));
  }

  /** Takes one request's worth of segments off the queue. */
  #take(queue: Segment[]): { batch?: Batch; segments: Segment[] } {
    const segments: Segment[] = [];
    let [batch, bytes]: [Batch | undefined, number] = [undefined, 0];
    for (let next = queue[0]; next; next = queue[0]) {
      if (batch && (bytes + next.rawBytes > MAX_REQUEST_BYTES || this.#refusals.has(next.name))) break;
      const read = this.#spool.read(next);
      if (read === "damaged") this.#spool.discard(next, "a spool file was damaged");
      else if (read !== "gone") {
        if (batch && !isDeepStrictEqual(batch.resource, read.resource)) break;
        if (batch) batch.spans.push(...read.spans);
        else batch = read;
        segments.push(next);
        bytes += next.rawBytes;
      }
      queue.shift();
    }
    return { batch, segments };
  }

  async #sendFrom(queue: Segment[]): Promise<boolean> {
    const { batch, segments } = this.#take(queue);
    if (!batch) return true;
    this.#lock?.renew();
    const { signal } = this.#paused;
    const refusal = await this.#sender.send(batch, signal);
    if (refusal && signal.aborted) return false;
    this.#notBefore = Date.now() + (refusal?.retryAfterMs ?? 0);
    const wasSuspect = segments.some(({ name }) => this.#refusals.has(name));
    for (const segment of segments) {
      if (!refusal) this.#spool.remove(segment);
      else if (refusal.status) this.#refusals.set(segment.name, (this.#refusals.get(segment.name) ?? 0) + 1);
    }
    this.#failures = refusal ? this.#failures + 1 : 0;
    this.#outage = refusal !== undefined && !(refusal.status && wasSuspect);
    this.refusal = refusal;
    this.#onResult(refusal);
    return !refusal;
  }
}
