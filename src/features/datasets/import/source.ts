import type { RunMarks } from "../../../api/datasets.ts";
import type { Span } from "../../../otlp/span.ts";

/** In the order of reading: what a recorder saw comes before what can only be reconstructed. */
export const FORMATS = ["otlp", "spool", "openclaw", "flywheel"] as const;
export type Format = (typeof FORMATS)[number];

export interface ReadOptions {
  agent?: string;
  content: boolean;
}

export interface Spans {
  type: "spans";
  spans: Span[];
  /** For a turn that we built from a source without spans: its run, then each run above it if it is a sub-agent's. */
  lineage?: RunMarks[];
}

export interface Problem {
  type: "problem";
  message: string;
  line?: number;
  /** Where it differs from the source's. */
  path?: string;
}

export type Item = Spans | { type: "skipped"; reason: string } | Problem;

export const problem = (message: string, line?: number): Problem => ({ type: "problem", message, line });
export const skipped = (reason: string): Item => ({ type: "skipped", reason });

export interface Source {
  format: Format;
  path: string;
  /** Roughly how much there is to read. `onBytes` may report parts of it on the way. */
  bytes: number;
  read(onBytes: (count: number) => void): AsyncIterable<Item> | Iterable<Item>;
}
