import { appendFileSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ifPossible, isInUse, makePrivateFolder } from "../../lib/files.ts";
import type { Batch } from "../../model/recording/spans.ts";
import { newFileStem, type Spool } from "../../model/spool/spool.ts";

/** Each of the two names ends with the id of the process that writes the file. */
const JOURNAL = /^\d{16}-[\da-f]+-(\d+)\.v1\.journal$/;
const DRAFT = /^(?:\d{16}-[\da-f-]+\.v1\.json\.gz|health\.json)\.(\d+)\.tmp$/;

const newJournalIn = (folder: string): string => join(folder, `${newFileStem()}-${process.pid}.v1.journal`);

/**
 * Keeps spans, a line each, while they gather for a segment, so that a killed process loses none.
 * A segment for each span would take a disk block and a sync for each.
 */
export class Journal {
  readonly #folder: string;
  #path?: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A disk that fails is reported when the segment is written. */
  append(line: string): void {
    ifPossible(() => {
      if (!this.#path) makePrivateFolder(this.#folder);
      this.#path ??= newJournalIn(this.#folder);
      appendFileSync(this.#path, `${line}\n`, { mode: 0o600 });
    });
  }

  clear(): void {
    const path = this.#path;
    if (path) ifPossible(() => rmSync(path));
    this.#path = undefined;
  }
}

function adopt(spool: Spool, path: string): void {
  // Only one process can win the rename.
  const own = newJournalIn(spool.folder);
  renameSync(path, own);
  const lines = readFileSync(own, "utf8").split("\n").filter(Boolean);
  const batches = lines.flatMap((line) => ifPossible((): Batch => JSON.parse(line)) ?? []);
  if (batches[0]) spool.write({ resource: batches[0].resource, spans: batches.flatMap(({ spans }) => spans) });
  if (batches.length < lines.length) spool.onDrop(lines.length - batches.length, "a spool file was damaged");
  rmSync(own);
}

/** Makes segments of the journals that killed processes left, and deletes their unfinished drafts. */
export function recoverJournals(spool: Spool): void {
  for (const name of ifPossible(() => readdirSync(spool.folder)) ?? []) {
    const [path, pid] = [join(spool.folder, name), (JOURNAL.exec(name) ?? DRAFT.exec(name))?.[1]];
    if (pid && !isInUse(path, Number(pid))) ifPossible(() => (JOURNAL.test(name) ? adopt(spool, path) : rmSync(path)));
  }
}
