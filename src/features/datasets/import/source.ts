import type { RunMarks } from "../../../api/datasets.ts";
import type { IMPORT_FORMATS } from "../../../api/import-text.ts";
import type { Span } from "../../../otlp/span.ts";

export type Format = (typeof IMPORT_FORMATS)[number];

export interface ReadOptions {
  agent?: string;
  content: boolean;
}

export interface Spans {
  type: "spans";
  spans: Span[];
  /** For a turn that we built from a source without spans: its run, then each run above it if it is a sub-agent's.
   * Empty if no other source can have the turn. */
  lineage?: RunMarks[];
}

export interface Problem {
  type: "problem";
  message: string;
  line?: number;
  /** Where it differs from the source's. */
  path?: string;
}

export type Item = Spans | { type: "skipped"; reason: string } | { type: "undated" } | Problem;

export const problem = (message: string, line?: number): Problem => ({ type: "problem", message, line });
export const skipped = (reason: string): Item => ({ type: "skipped", reason });

export interface Source {
  format: Format;
  path: string;
  /** Roughly how much there is to read. `onBytes` may report parts of it on the way. */
  bytes: number;
  /** Among the sources of its format, the lowest is read first. */
  order?: number;
  read(onBytes: (count: number) => void): AsyncIterable<Item> | Iterable<Item>;
}
