import { messageOf, truncate } from "../../../lib/text.ts";
import { maskSecrets } from "../../../model/secrets.ts";
import type { Format } from "./source.ts";

const MAX_LISTED_PROBLEMS = 1000;
const MAX_MESSAGE_LENGTH = 500;
const FILE_ERRORS = new Map([
  ["ENOENT", "no such file or folder"],
  ["EACCES", "permission denied"],
]);

export interface FormatTally {
  format: Format;
  /** Files, sessions or turn folders. */
  sources: number;
  spans: number;
  new_spans: number;
  /** Turns that were added or have grown. Null for spans, whose turns are known only once they are derived. */
  new_turns: number | null;
}

/** What an import read, passed over on purpose, and could not read. Its fields are what `--json` prints. */
export class Summary {
  read: FormatTally[] = [];
  skipped: { reason: string; count: number; first_path: string }[] = [];
  /** The first `MAX_LISTED_PROBLEMS` of them. */
  problems: { path: string; line: number | null; message: string }[] = [];
  problem_count = 0;

  begin(format: Format, sources: number): FormatTally {
    const new_turns = format === "otlp" || format === "spool" ? null : 0;
    const tally = { format, sources, spans: 0, new_spans: 0, new_turns };
    this.read.push(tally);
    return tally;
  }

  skip(path: string, reason: string): void {
    const before = this.skipped.find((item) => item.reason === reason);
    if (before) before.count++;
    else this.skipped.push({ reason, count: 1, first_path: path });
  }

  problem(path: string, message: string, line?: number): void {
    if (++this.problem_count > MAX_LISTED_PROBLEMS) return;
    this.problems.push({ path, line: line ?? null, message: maskSecrets(truncate(message, MAX_MESSAGE_LENGTH)) });
  }

  failure(path: string, error: unknown): void {
    const { code = "" } = error as NodeJS.ErrnoException;
    const isCompression = /^(Z|ZSTD)_/.test(code);
    const message = isCompression ? `its compression is damaged (${messageOf(error)})` : messageOf(error);
    this.problem(path, FILE_ERRORS.get(code) ?? message);
  }
}
