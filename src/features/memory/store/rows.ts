import type { Match } from "../stores.ts";

/** The rows behind an index's hits, in the order of the hits. */
export async function matchesOf<Row extends { key: number }, T>(
  hits: { key: number; score: number }[],
  fetch: (keys: number[]) => Promise<Row[]>,
  read: (row: Row) => T,
): Promise<Match<T>[]> {
  const rows = hits.length > 0 ? await fetch(hits.map(({ key }) => key)) : [];
  const byKey = new Map(rows.map((row) => [row.key, row]));
  return hits.flatMap(({ key, score }) => {
    const row = byKey.get(key);
    return row ? { item: read(row), score } : [];
  });
}

export const keysOf = (rows: { key: number }[]): number[] => rows.map(({ key }) => key);
