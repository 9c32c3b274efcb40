import type { RawBuilder } from "kysely";
import type { TurnFilter } from "../api/turn-filter.ts";

export type Sql = RawBuilder<unknown>;

/** What each database spells in its own way, in queries over turns. */
export interface Syntax {
  /** The text of one of a turn's attributes, or null. */
  attribute(key: string): Sql;
  /** A row of `turns` for each of its findings, with `finding` and `wasted`. Both are null for a turn without any. */
  eachFinding(turns: Sql): Sql;
  /** Interpolated between the nearest two values. */
  percentile(column: string, share: number): Sql;
}

export interface TurnSource extends Syntax {
  /** A table with the columns of `turns`. */
  matching(filters: TurnFilter[]): Sql;
  rows<Row>(query: Sql): Promise<Row[]>;
}
