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

/** Reads the bodies of every transport under two limits on inflated bytes: one for each, one for all being read at once. */
export class BodyReader {
  readonly #maxBytes: number;
  readonly #sizes = new Map<Readable, number>();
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
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of inflater ?? request.iterator({ destroyOnReturn: false })) {
        size += chunk.length;
        this.#heldBytes += chunk.length;
        this.#refuseOver(size);
        this.#sizes.set(request, size);
        this.#refuseIfCrowded(size);
        chunks.push(chunk);
      }
      return Buffer.concat(chunks, size);
    } catch (error) {
      // The rest is discarded, not cut off: a sender whose connection breaks never sees the status, and retries.
      request.unpipe().resume();
      throw error instanceof Refusal
        ? error
        : new Refusal("invalid", `the ${coding} body could not be read: ${messageOf(error)}`);
    } finally {
      this.#heldBytes -= size;
      this.#sizes.delete(request);
      chunks.forEach(discard);
    }
  }

  #refuseIfCrowded(size: number): void {
    if (this.#heldBytes <= SHARED_HEADROOM_BYTES) return;
    const largest = Math.max(...this.#sizes.values());
    if (size < largest && this.#heldBytes - largest > SHARED_HEADROOM_BYTES)
      throw new Refusal("unavailable", "too many large requests at once; retry shortly");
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
