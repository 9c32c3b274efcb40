import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { unlessMissing, writeAtomically } from "../../lib/files.ts";
import type { Batch } from "../recording/spans.ts";
import { ids, now, type Placement } from "../recording/steps.ts";
import { Losses } from "./losses.ts";

/** Time, a random part, span count, bytes before and after gzip, and the format's version: a listing opens no file. */
const SEGMENT_NAME = /^\d{16}-[0-9a-f]+-(\d+)-(\d+)-(\d+)\.v1\.json\.gz$/;
const DISK_BLOCK = 4096;
/** How long the size is estimated from our own writes before other processes' are counted too. */
const RECOUNT_MS = 30_000;

/** One file of the spool. It never changes once written. */
export interface Segment {
  name: string;
  spans: number;
  rawBytes: number;
  diskBytes: number;
}

export type DropListener = (spans: number, reason: string) => void;

/** Sorts by time, and is unique among processes. */
export const newFileStem = (): string =>
  `${String(Math.round(now() * 1000)).padStart(16, "0")}-${ids.generateSpanId()}`;

const onDisk = (bytes: number): number => Math.ceil(bytes / DISK_BLOCK) * DISK_BLOCK;
export const totalOf = (segments: Segment[], field: "spans" | "diskBytes"): number =>
  segments.reduce((sum, segment) => sum + segment[field], 0);

/** A folder of spans that wait for delivery, which several processes may write and drain at once. */
export class Spool {
  readonly folder: string;
  /** Counts spans as lost, where it is not known which they were. */
  readonly onDrop: DropListener;
  readonly #maxBytes: number;
  readonly #losses: Losses;
  #bytes = 0;
  #countedAt = 0;

  constructor(folder: string, maxBytes = Number.POSITIVE_INFINITY, onDrop: DropListener = () => {}) {
    this.folder = folder;
    this.#maxBytes = maxBytes;
    this.onDrop = onDrop;
    this.#losses = new Losses(folder);
  }

  /** Oldest first. Files of another version are left for the release that wrote them. */
  segments(): Segment[] {
    return this.names()
      .sort()
      .flatMap((name) => {
        const [, spans, rawBytes, bytes] = SEGMENT_NAME.exec(name) ?? [];
        return spans
          ? [{ name, spans: Number(spans), rawBytes: Number(rawBytes), diskBytes: onDisk(Number(bytes)) }]
          : [];
      });
  }

  write(batch: Batch): void {
    const raw = Buffer.from(JSON.stringify(batch));
    const packed = gzipSync(raw, { level: 1 });
    const name = `${[newFileStem(), batch.spans.length, raw.length, packed.length].join("-")}.v1.json.gz`;
    this.save(name, packed);
    this.#bytes += onDisk(packed.length);
    if (this.#bytes > this.#maxBytes || Date.now() - this.#countedAt > RECOUNT_MS) this.#keepWithinBound();
  }

  /** The segment's spans, "gone" when another process took it, or "damaged". */
  read({ name }: Segment): Batch | "gone" | "damaged" {
    const packed = this.load(name);
    if (!packed) return "gone";
    try {
      return this.withLosses(JSON.parse(gunzipSync(packed).toString()));
    } catch {
      return "damaged";
    }
  }

  /** Marks the turns in a batch that have lost spans so far. */
  withLosses(batch: Batch): Batch {
    for (const span of batch.spans) this.#losses.mark(span);
    return batch;
  }

  remove({ name }: Segment): void {
    rmSync(join(this.folder, name), { force: true });
  }

  /** Gives up on a segment. */
  discard(segment: Segment, reason: string): void {
    const batch = this.read(segment);
    this.remove(segment);
    if (batch === "damaged") this.onDrop(segment.spans, reason);
    else if (batch !== "gone") this.drop(batch.spans, reason);
  }

  /** Counts spans as lost, and has their turns marked incomplete. */
  drop(spans: Placement[], reason: string): void {
    this.#losses.note(spans);
    this.onDrop(spans.length, reason);
  }

  protected names(): string[] {
    return unlessMissing(() => readdirSync(this.folder)) ?? [];
  }

  protected load(name: string): Buffer | undefined {
    return unlessMissing(() => readFileSync(join(this.folder, name)));
  }

  protected save(name: string, packed: Buffer): void {
    writeAtomically(join(this.folder, name), packed);
  }

  #keepWithinBound(): void {
    const segments = this.segments();
    this.#bytes = totalOf(segments, "diskBytes");
    this.#countedAt = Date.now();
    if (this.#bytes <= this.#maxBytes) return;
    // Some room is made ahead, or a full spool would be listed again on every write.
    const target = this.#maxBytes - Math.min(this.#maxBytes / 10, 256 * DISK_BLOCK);
    for (const segment of segments) {
      if (this.#bytes <= target) break;
      this.discard(segment, "the spool is full");
      this.#bytes -= segment.diskBytes;
    }
  }
}
