import { dirname, join } from "node:path";
import { ifPossible } from "../../lib/files.ts";
import { type DropListener, type Segment, Spool } from "../../model/spool/spool.ts";
import { Syncer } from "./syncer.ts";

/** Compressed, as on disk. */
const MAX_MEMORY_BYTES = 32 * 2 ** 20;

/** The spool of a running agent. It syncs what it writes, and holds in memory what the disk refuses. */
export class LiveSpool extends Spool {
  readonly syncer = new Syncer();
  readonly #onUnwritable: (error: unknown) => void;
  readonly #inMemory = new Map<string, Buffer>();
  /** Files that cannot be read or deleted, which would be tried again without end. */
  readonly #skipped = new Set<string>();
  #memoryBytes = 0;
  #hasWritten = false;

  constructor(folder: string, maxBytes: number, onDrop: DropListener, onUnwritable: (error: unknown) => void) {
    super(folder, maxBytes, onDrop);
    this.#onUnwritable = onUnwritable;
  }

  get usesMemory(): boolean {
    return this.#inMemory.size > 0;
  }

  override remove(segment: Segment): void {
    if (this.#forget(segment.name)) return;
    try {
      super.remove(segment);
    } catch {
      this.#skipped.add(segment.name);
    }
  }

  /** Tries the disk once more for what is in memory, and else counts it as lost. */
  leaveMemory(): void {
    for (const [name, packed] of this.#inMemory) if (this.#saveToDisk(name, packed)) this.#forget(name);
    for (const segment of this.#segmentsInMemory()) this.discard(segment, "there was no disk to keep them on");
  }

  protected override names(): string[] {
    const onDisk = (ifPossible(() => super.names()) ?? []).filter((name) => !this.#skipped.has(name));
    return [...onDisk, ...this.#inMemory.keys()];
  }

  protected override load(name: string): Buffer | undefined {
    try {
      return this.#inMemory.get(name) ?? super.load(name);
    } catch (error) {
      // Any other fault, such as too many open files, may pass.
      if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
      this.#skipped.add(name);
      return undefined;
    }
  }

  protected override save(name: string, packed: Buffer): void {
    if (this.#saveToDisk(name, packed)) return;
    this.#inMemory.set(name, packed);
    this.#memoryBytes += packed.length;
    if (this.#memoryBytes <= MAX_MEMORY_BYTES) return;
    for (const segment of this.#segmentsInMemory()) {
      if (this.#memoryBytes > MAX_MEMORY_BYTES * 0.9) this.discard(segment, "the spool is full");
    }
  }

  #saveToDisk(name: string, packed: Buffer): boolean {
    try {
      super.save(name, packed);
    } catch (error) {
      this.#onUnwritable(error);
      return false;
    }
    this.syncer.add(join(this.folder, name));
    this.syncer.add(this.folder);
    // Any folder above may be new too.
    for (let path = this.folder; !this.#hasWritten && path !== dirname(path); path = dirname(path)) {
      this.syncer.add(dirname(path));
    }
    this.#hasWritten = true;
    return true;
  }

  #segmentsInMemory(): Segment[] {
    return this.usesMemory ? this.segments().filter(({ name }) => this.#inMemory.has(name)) : [];
  }

  #forget(name: string): boolean {
    this.#memoryBytes -= this.#inMemory.get(name)?.length ?? 0;
    return this.#inMemory.delete(name);
  }
}
