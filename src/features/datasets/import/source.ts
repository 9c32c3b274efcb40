import type { Span } from "../../../otlp/span.ts";

/** In the order of reading: what a recorder saw comes before what can only be reconstructed. */
export const FORMATS = ["otlp", "spool", "openclaw", "flywheel"] as const;
export type Format = (typeof FORMATS)[number];

export interface ReadOptions {
  agent?: string;
  content: boolean;
}

/** How a run can be recognised in another source's record of it. Times are milliseconds since 1970. */
export interface RunMarks {
  runId?: string;
  conversationId?: string;
  start: number;
  end: number;
}

/** Spans that we made from a source that has none. */
export interface BuiltTurn {
  type: "turn";
  traceId: string;
  spans: Span[];
  /** The run itself, then each run above it if it is a sub-agent's. */
  lineage: RunMarks[];
}

export interface Problem {
  type: "problem";
  message: string;
  line?: number;
  /** Where it differs from the source's. */
  path?: string;
}

export type Finding = { type: "spans"; spans: Span[] } | BuiltTurn | { type: "skipped"; reason: string } | Problem;

export const problem = (message: string, line?: number): Problem => ({ type: "problem", message, line });
export const skipped = (reason: string): Finding => ({ type: "skipped", reason });

export interface Source {
  format: Format;
  path: string;
  /** Roughly how much there is to read. `onBytes` may report parts of it on the way. */
  bytes: number;
  read(onBytes: (count: number) => void): AsyncIterable<Finding> | Iterable<Finding>;
}
