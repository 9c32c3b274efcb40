import { closeSync, fsyncSync, openSync } from "node:fs";
import { open } from "node:fs/promises";
import { ifPossible } from "../../lib/files.ts";

/** Windows syncs only what is open for writing, and so no folder. */
const FLAGS = process.platform === "win32" ? "r+" : "r";

/**
 * Makes files and folders outlast a power cut. It syncs one at a time, off the event loop, which leaves the agent the
 * rest of the thread pool. A file that cannot be opened has been delivered meanwhile.
 */
export class Syncer {
  readonly #waiting = new Set<string>();
  #current?: string;
  #working?: Promise<void>;

  /** A path that is waiting already moves to the end, so a folder is synced after its files. */
  add(path: string): void {
    this.#waiting.delete(path);
    this.#waiting.add(path);
    this.#working ??= this.#work();
  }

  async finished(): Promise<void> {
    await this.#working;
  }

  /** For a process that is exiting, where nothing asynchronous runs any more. */
  finishNow(): void {
    for (const path of [this.#current ?? [], ...this.#waiting].flat()) {
      const descriptor = ifPossible(() => openSync(path, FLAGS));
      if (descriptor === undefined) continue;
      ifPossible(() => fsyncSync(descriptor));
      closeSync(descriptor);
    }
    this.#waiting.clear();
  }

  async #work(): Promise<void> {
    // Lets the caller add the folder too.
    await Promise.resolve();
    for (const path of this.#waiting) {
      this.#waiting.delete(path);
      this.#current = path;
      await open(path, FLAGS)
        .then((file) => file.sync().finally(() => file.close()))
        .catch(() => {});
    }
    this.#current = this.#working = undefined;
  }
}
