// What ClickHouse does beside PostgreSQL. Every write commits in PostgreSQL alone, and reaches ClickHouse afterwards.

import type { Kysely } from "kysely";
import type { Metric, Tally } from "../analysis/counters.ts";
import type { TurnSummary } from "../analysis/summary.ts";
import type { TurnFilter } from "../api/turn-filter.ts";
import type { Job } from "../lib/jobs.ts";
import type { Page } from "./pages.ts";
import type { TurnSource } from "./syntax.ts";
import type { Tables } from "./tables.ts";

export type TurnPage = { limit: number; cursor?: string; order?: "newest" | "oldest" };
export type GroupedTally = Tally & { agent: string; start: number };

/** The tables that hold spans. A row whose body has moved to ClickHouse stays, with an empty one. */
export const BODY_TABLES = ["span_blocks", "pieces"] as const;
export type BodyTable = (typeof BODY_TABLES)[number];

/** A block that loses a part is another body. */
export interface BodyRow {
  key: number;
  parts?: number;
  body: Uint8Array;
}

export interface Warehouse {
  /** These three see all that was committed before the call. */
  list(filter: TurnFilter | TurnFilter[], page: TurnPage): Promise<Page<TurnSummary>>;
  tallies(metrics: Metric[], filter: TurnFilter, grain: number, by?: "agent" | "start"): Promise<GroupedTally[]>;
  source: TurnSource;
  /** Has turns copied again whose rows this transaction changed. */
  refresh(tx: Kysely<Tables>, turnKeys: number[]): Promise<void>;
  /** Moves the spans of derived traces that have been quiet for this long. */
  moveSpans(quietMs: number): Promise<void>;
  /** Puts the moved bodies into these rows, and leaves empty any that was deleted since the rows were read. */
  fill(table: BodyTable, rows: BodyRow[]): Promise<void>;
  /** Gives moved pieces their bodies back, so that a new trace which holds them is derived without ClickHouse. */
  bringBack(tx: Kysely<Tables>, pieces: Map<number, Uint8Array>): Promise<void>;
  /** While ClickHouse is away, the traces that wait for the index and have spans there. */
  outOfReach(): Promise<string[]>;
  /** Until the transaction ends, ClickHouse keeps all that it sees. It must be its first statement. */
  keepFor(snapshot: Kysely<Tables>): Promise<void>;
  /** Starts afresh from the rows that this transaction has copied into an empty store. */
  refill(tx: Kysely<Tables>): Promise<void>;
  jobs: Job[];
}
