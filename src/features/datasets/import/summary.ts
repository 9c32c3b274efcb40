import type { ImportReport } from "../../../api/datasets.ts";
import { messageOf, truncate } from "../../../lib/text.ts";
import { isoOf } from "../../../lib/time.ts";
import { maskSecrets } from "../../../model/secrets.ts";
import { millisecondsOf, type Span } from "../../../otlp/span.ts";
import type { Format } from "./source.ts";

const MAX_LISTED_PROBLEMS = 1000;
const MAX_MESSAGE_LENGTH = 500;
const FILE_ERRORS = new Map([
  ["ENOENT", "no such file or folder"],
  ["EACCES", "permission denied"],
]);

export type FormatTally = ImportReport["read"][number];

/** Formats that hold spans, whose turns are known only once they are derived. */
export const HOLD_SPANS: ReadonlySet<Format> = new Set(["otlp", "spool", "tempo", "jaeger", "phoenix", "langfuse"]);

/** What an import read, passed over on purpose, and could not read. Its fields are what `--json` prints. */
export class Summary implements ImportReport {
  read: FormatTally[] = [];
  skipped: ImportReport["skipped"] = [];
  problems: ImportReport["problems"] = [];
  problem_count = 0;
  undated = 0;
  last_at: string | null = null;

  noteTimes(spans: Span[]): void {
    const latest = isoOf(spans.reduce((time, { startNs }) => Math.max(time, millisecondsOf(startNs)), 0));
    if (spans.length > 0 && latest > (this.last_at ?? "")) this.last_at = latest;
  }

  begin(format: Format, sources: number): FormatTally {
    const new_turns = HOLD_SPANS.has(format) ? null : 0;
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
