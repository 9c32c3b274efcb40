import { finished, type Readable, type Transform } from "node:stream";
import { createGunzip, createInflate, createZstdDecompress } from "node:zlib";
import { discard } from "../../lib/discard.ts";
import { Refusal } from "../../lib/errors.ts";
import { messageOf } from "../../lib/text.ts";

const INFLATERS = new Map<string, (() => Transform) | null>([
  ["identity", null],
  ["gzip", createGunzip],
  ["deflate", createInflate],
  ["zstd", createZstdDecompress],
]);
/** What bodies being read may hold beside the largest of them. That one is never turned away, so one always gets in. */
const SHARED_HEADROOM_BYTES = 8 * 1024 * 1024;
/** A body that has not grown by this much in this time makes room for others, when there is none. */
const [PROGRESS_BYTES, STALLED_MS] = [64 * 1024, 300];

/** While this process is busy no body grows, which is no sender's fault. */
const idleTime = (): number => performance.eventLoopUtilization().idle;

const crowded = (): Refusal => new Refusal("unavailable", "too many large requests at once; retry shortly");

interface Reading {
  chunks: Buffer[];
  size: number;
  progressAt: number;
}

/** Reads the bodies of every transport under two limits on inflated bytes: one for each, one for all being read at once. */
export class BodyReader {
  readonly #maxBytes: number;
  readonly #readings = new Set<Reading>();
  #heldBytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  async read(request: Readable, encoding: string | undefined, declaredBytes: number): Promise<Buffer> {
    const coding = encoding?.trim().toLowerCase() || "identity";
    const createInflater = INFLATERS.get(coding);
    if (createInflater === undefined) {
      throw new Refusal(
        "unsupported",
        `the compression (Content-Encoding or grpc-encoding) must be one of ${[...INFLATERS.keys()].join(", ")}`,
      );
    }
    if (!createInflater) this.#refuseOver(declaredBytes);

    const inflater = createInflater && request.pipe(createInflater());
    if (inflater) finished(request, (error) => error && inflater.destroy(error));
    const reading: Reading = { chunks: [], size: 0, progressAt: idleTime() };
    this.#readings.add(reading);
    try {
      for await (const chunk of inflater ?? request.iterator({ destroyOnReturn: false })) this.#add(reading, chunk);
      if (!this.#readings.has(reading)) throw crowded();
      return Buffer.concat(reading.chunks, reading.size);
    } catch (error) {
      // The rest is discarded, not cut off: a sender whose connection breaks never sees the status, and retries.
      request.unpipe().resume();
      throw error instanceof Refusal
        ? error
        : new Refusal("invalid", `the ${coding} body could not be read: ${messageOf(error)}`);
    } finally {
      this.#drop(reading);
    }
  }

  #add(reading: Reading, chunk: Buffer): void {
    if (!this.#readings.has(reading)) throw crowded();
    if ((reading.size % PROGRESS_BYTES) + chunk.length >= PROGRESS_BYTES) reading.progressAt = idleTime();
    reading.chunks.push(chunk);
    reading.size += chunk.length;
    this.#heldBytes += chunk.length;
    this.#refuseOver(reading.size);
    if (this.#heldBytes > SHARED_HEADROOM_BYTES) this.#makeRoom(reading);
  }

  #makeRoom(reading: Reading): void {
    const largest = (): number => [...this.#readings].reduce((most, { size }) => Math.max(most, size), 0);
    const isCrowded = (): boolean => this.#heldBytes - largest() > SHARED_HEADROOM_BYTES;
    const isStalled = (other: Reading): boolean =>
      other !== reading && other.size > 0 && idleTime() - other.progressAt > STALLED_MS;
    // Its sender is told when it next sends, or else runs into the time limit.
    for (const other of [...this.#readings].filter(isStalled).sort((a, b) => b.size - a.size))
      if (isCrowded()) this.#drop(other);
    if (isCrowded() && reading.size < largest()) throw crowded();
  }

  #drop(reading: Reading): void {
    if (!this.#readings.delete(reading)) return;
    this.#heldBytes -= reading.size;
    reading.chunks.splice(0).forEach(discard);
  }

  #refuseOver(size: number): void {
    if (size > this.#maxBytes) {
      throw new Refusal(
        "too_large",
        `the body is over the limit of ${this.#maxBytes} bytes, uncompressed; send smaller batches`,
      );
    }
  }
}
