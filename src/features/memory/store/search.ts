// What the two ranked indexes hold. Both can be rebuilt from their tables.
import type { Selectable } from "kysely";
import { seedOf } from "../../../model/hash.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import { LESSON_SEARCH, MEMORY_SEARCH, type MemoryTables } from "../../../storage/memory-tables.ts";
import { keywordsOf, stemOf, subjectOf } from "../similarity.ts";

export type LessonRow = Selectable<MemoryTables["lessons"]>;
export type MemoryRow = Selectable<MemoryTables["memories"]>;

/** Served lessons have a scope to themselves, so that no number of proposals can crowd them out of a recall. */
export const lessonScope = (agent: string, isServed: boolean): string => JSON.stringify([agent, isServed]);
export const memoryScope = (agent: string, userId: string): string => JSON.stringify([agent, userId]);

/** Marked as one user's, a word is ranked without reading its occurrences in everyone else's memories. */
export function wordsOfUser(userId: string, words: string[]): string[] {
  const mark = `x${seedOf(userId)}x`;
  return words.map((word) => mark + stemOf(word));
}

export const indexLessons = (engine: Engine, tx: Db, rows: LessonRow[]): Promise<void> =>
  engine.rankedIndex(LESSON_SEARCH).add(
    tx,
    rows.map((row) => ({
      key: row.key,
      scope: lessonScope(row.agent, row.status === "served"),
      text: keywordsOf(subjectOf(row)).join(" "),
    })),
  );

export const indexMemories = (engine: Engine, tx: Db, rows: MemoryRow[]): Promise<void> =>
  engine.rankedIndex(MEMORY_SEARCH).add(
    tx,
    rows.map(({ key, agent, user_id, content }) => ({
      key,
      scope: memoryScope(agent, user_id),
      text: wordsOfUser(user_id, keywordsOf(content)).join(" "),
    })),
  );

/** Scores compare only within one answer. */
export type Match<T> = { item: T; score: number };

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

const REINDEXED_AT_ONCE = 2000;

/** Fills the empty indexes of a store whose tables were copied in. */
export async function reindexMemory(engine: Engine, tx: Db): Promise<void> {
  async function reindex<Row extends { key: number }>(
    table: "lessons" | "memories",
    index: (engine: Engine, tx: Db, rows: Row[]) => Promise<void>,
  ): Promise<void> {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const next = tx.selectFrom(table).selectAll().where("key", ">", after).orderBy("key").limit(REINDEXED_AT_ONCE);
      const rows: Row[] = await next.$castTo<Row>().execute();
      await index(engine, tx, rows);
      after = rows.at(-1)?.key;
    }
  }
  await reindex("lessons", indexLessons);
  await reindex("memories", indexMemories);
}
