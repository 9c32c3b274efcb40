// An agent is often named by its root span alone, which ends last and so arrives last. Until then its spans are stored
// as the strictest policy would have them, and wait here, in memory only, as they were sent.
import { decodeProtobuf, encodeProtobuf } from "../../otlp/protobuf.ts";
import type { Span } from "../../otlp/span.ts";

const MAX_BYTES = 128 * 1024 * 1024;
/** A trace that has been quiet for this long is taken to be all there is. */
const QUIET_MS = 10 * 60_000;
/** The root can reach another process, so the store is asked, ever more rarely. */
const [FIRST_LOOK_MS, LAST_LOOK_MS] = [250, 30_000];

interface Waiting {
  bodies: Buffer[];
  since: number;
  heardAt: number;
  lookAt: number;
}

export interface Due {
  traceId: string;
  /** It waits no longer. */
  isFinal: boolean;
}

const sizeOf = (bodies: Buffer[]): number => bodies.reduce((sum, { length }) => sum + length, 0);

export class Withheld {
  readonly #traces = new Map<string, Waiting>();
  #bytes = 0;

  get isFull(): boolean {
    return this.#bytes > MAX_BYTES;
  }

  get isEmpty(): boolean {
    return this.#traces.size === 0;
  }

  has(traceId: string): boolean {
    return this.#traces.has(traceId);
  }

  /** `body` is an OTLP request with spans of the trace. */
  add(traceId: string, body: Buffer): void {
    const now = Date.now();
    const waiting = this.#traces.get(traceId) ?? { bodies: [], since: now, heardAt: now, lookAt: now };
    waiting.bodies.push(body);
    this.#traces.set(traceId, { ...waiting, heardAt: now });
    this.#bytes += body.length;
  }

  /** The traces to look at now. While there is too much, the oldest wait no longer. */
  due(isClosing: boolean): Due[] {
    const now = Date.now();
    let excess = this.isFull ? this.#bytes - MAX_BYTES / 2 : 0;
    return [...this.#traces].flatMap(([traceId, { bodies, heardAt, lookAt }]) => {
      const isFinal = isClosing || excess > 0 || now - heardAt >= QUIET_MS;
      if (excess > 0) excess -= sizeOf(bodies);
      return isFinal || lookAt <= now ? { traceId, isFinal } : [];
    });
  }

  /** `decide` stores what it can and gives the spans that wait on. If it fails, they all do. One call at a time. */
  async review(traceId: string, decide: (spans: Span[]) => Promise<Span[]>): Promise<void> {
    const bodies = [...(this.#traces.get(traceId)?.bodies ?? [])];
    if (bodies.length === 0) return;
    const rest = await decide(bodies.flatMap((body) => decodeProtobuf(body).spans));
    const kept = rest.length > 0 ? [Buffer.from(encodeProtobuf(rest))] : [];
    const waiting = this.#traces.get(traceId) as Waiting;
    waiting.bodies.splice(0, bodies.length, ...kept);
    waiting.lookAt = Date.now() + Math.min(LAST_LOOK_MS, FIRST_LOOK_MS + Date.now() - waiting.since);
    this.#bytes += sizeOf(kept) - sizeOf(bodies);
    if (waiting.bodies.length === 0) this.#traces.delete(traceId);
  }
}
