import { type SelectQueryBuilder, sql } from "kysely";
import type { Tables } from "./tables.ts";

export interface PageRequest {
  limit: number;
  cursor?: number;
}

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

/** Newest first. */
export async function pageOf<Table extends keyof Tables, Row extends { key: number }, T>(
  query: SelectQueryBuilder<Tables, Table, Row>,
  { limit, cursor }: PageRequest,
  read: (row: Row) => T,
): Promise<Page<T>> {
  const key = sql.ref<number>("key");
  const rest = cursor === undefined ? query : query.where(key, "<", cursor);
  const rows: Row[] = await rest
    .orderBy(key, "desc")
    .limit(limit + 1)
    .execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(read), next_cursor: last ? String(last.key) : null };
}
