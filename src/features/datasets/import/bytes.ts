import { createReadStream, statSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { constants, createGunzip, createZstdDecompress } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { DEFAULT_MAX_REQUEST_BYTES } from "../../../otlp/limits.ts";

/** The most that is held of any one line, request or turn. A file may be of any size. */
export const MAX_RECORD_BYTES = DEFAULT_MAX_REQUEST_BYTES;
export const TOO_LARGE = `larger than ${MAX_RECORD_BYTES / 2 ** 20} MiB`;

/** Bytes that can be read more than once. */
export interface Input {
  size: number;
  open(start: number): AsyncIterable<Buffer>;
}

export const fileInput = (path: string): Input => ({
  size: statSync(path).size,
  open: (start) => createReadStream(path, { start }),
});

export const bufferInput = (bytes: Uint8Array): Input => ({
  size: bytes.length,
  open: (start) => Readable.from([Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).subarray(start)]),
});

/** Hands out a stream in pieces of the sizes asked for. */
export class ByteReader implements AsyncDisposable {
  readonly #chunks: AsyncIterator<Buffer>;
  #held: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterable<Buffer>) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** Fewer than `count` bytes come back only at the end. */
  async peek(count: number): Promise<Buffer> {
    const parts = [this.#held];
    for (let size = this.#held.length; size < count; ) {
      const { done, value } = await this.#chunks.next();
      if (done) break;
      parts.push(value);
      size += value.length;
    }
    if (parts.length > 1) this.#held = Buffer.concat(parts);
    return this.#held.subarray(0, count);
  }

  async take(count: number): Promise<Buffer> {
    const bytes = await this.peek(count);
    this.#held = this.#held.subarray(bytes.length);
    return bytes;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#chunks.return?.();
  }
}

export async function headOf(chunks: AsyncIterable<Buffer>, count: number): Promise<Buffer> {
  await using reader = new ByteReader(chunks);
  return await reader.peek(count);
}

const startsWith = (bytes: Buffer, hex: string): boolean => bytes.toString("hex", 0, hex.length / 2) === hex;
export const isZstd = (head: Buffer): boolean => startsWith(head, "28b52ffd");
/** The reader of a pipeline's last stream gets its errors. */
const ignore = (): void => {};

async function* unpacked(input: Input, onBytes: (count: number) => void): AsyncGenerator<Buffer> {
  async function* stored(start: number): AsyncGenerator<Buffer> {
    for await (const chunk of input.open(start)) {
      onBytes(chunk.length);
      yield chunk;
    }
  }
  const head = await headOf(input.open(0), 4);
  if (startsWith(head, "1f8b")) {
    // Failing at a missing end would drop the last whole records too; the one that was cut is reported as such.
    yield* pipeline(stored(0), createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), ignore);
  } else if (isZstd(head)) {
    // Node's decompressor stops at the end of a frame, and a file may hold many.
    for (let start = 0, used = 1; start < input.size && used > 0; start += used) {
      const frame = createZstdDecompress();
      yield* pipeline(stored(start), frame, ignore);
      used = frame.bytesWritten;
    }
  } else yield* stored(0);
}

/**
 * An input's bytes, out of gzip or zstd if need be. `onBytes` counts them as they are stored. UTF-16, which PowerShell's
 * `>` writes, comes as UTF-8, so that it can be cut into lines by their bytes.
 */
export async function* contentOf(input: Input, onBytes: (count: number) => void = ignore): AsyncGenerator<Buffer> {
  let utf16: InstanceType<typeof TextDecoder> | false | undefined;
  for await (const chunk of unpacked(input, onBytes)) {
    const encoding = getBOMEncoding(chunk);
    utf16 ??= encoding !== null && encoding !== "utf-8" && new TextDecoder(encoding);
    yield utf16 ? Buffer.from(utf16.decode(chunk, { stream: true })) : chunk;
  }
}
