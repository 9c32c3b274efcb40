import { appendFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPossible, makePrivateFolder } from "../../lib/files.ts";
import { SPANWHEEL } from "../attributes.ts";
import type { SpanRecord } from "../recording/spans.ts";
import type { Placement } from "../recording/steps.ts";

const MAX_NOTES = 1000;

/**
 * Remembers how many spans each turn has lost, so that its own span can say so when it leaves the spool.
 * A note is a file that grows by a byte per span: appending is safe between processes.
 */
export class Losses {
  readonly #folder: string;
  /** Losses that could not be written down, as when the disk is full. */
  readonly #unwritten = new Map<string, number>();

  constructor(spoolDir: string) {
    this.#folder = join(spoolDir, "losses");
  }

  note(lost: Placement[]): void {
    for (const [turnId, spans] of Map.groupBy(lost, (span) => span.turnId)) {
      // A turn that has lost its own span needs no note: the service sees that its root is missing.
      if (spans.some((span) => span.spanId === turnId)) continue;
      try {
        makePrivateFolder(this.#folder);
        appendFileSync(join(this.#folder, turnId), ".".repeat(spans.length));
        this.#forgetOldest();
      } catch {
        if (this.#unwritten.size < MAX_NOTES) {
          this.#unwritten.set(turnId, (this.#unwritten.get(turnId) ?? 0) + spans.length);
        }
      }
    }
  }

  mark(span: SpanRecord): void {
    if (span.spanId !== span.turnId) return;
    const noted = ifPossible(() => statSync(join(this.#folder, span.turnId), { throwIfNoEntry: false }))?.size ?? 0;
    const lost = noted + (this.#unwritten.get(span.turnId) ?? 0);
    if (lost > 0) span.attributes[SPANWHEEL.droppedSpans] = lost;
  }

  #forgetOldest(): void {
    const paths = readdirSync(this.#folder).map((name) => join(this.#folder, name));
    if (paths.length <= MAX_NOTES) return;
    const notes = paths.map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
    for (const { path } of notes.sort((a, b) => b.time - a.time).slice(MAX_NOTES / 2)) rmSync(path, { force: true });
  }
}
