import { type SqlBool, sql } from "kysely";
import { type Db, inBatches, type TextIndex } from "../engine.ts";

const PAGES_PER_MERGE = 500;

/** Gives false when there was nothing to merge. A negative number of pages begins to merge all segments into one. */
const merge = (db: Db, name: string, pages: number): Promise<boolean> =>
  db.transaction().execute(async (tx) => {
    const changes = async (): Promise<number> =>
      (await sql<{ count: number }>`select total_changes() as count`.execute(tx)).rows[0]?.count ?? 0;
    const before = await changes();
    await sql`insert into ${sql.table(name)} (${sql.table(name)}, rank) values ('merge', ${sql.lit(pages)})`.execute(
      tx,
    );
    return (await changes()) - before > 1;
  });

/** FTS5 without a copy of the text or word positions, which would cost more disk than the compressed spans. */
export function sqliteTextIndex(name: string): TextIndex {
  const table = sql.table(name);
  return {
    async create(db) {
      await sql`create virtual table ${table} using fts5(
        text, content = '', contentless_delete = 1, detail = none, tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M*'"
      )`.execute(db);
      // Each commit adds a small segment. Merging sixteen at a time, not four, halves how often a word is rewritten.
      for (const [setting, segments] of [
        ["automerge", 16],
        ["crisismerge", 64],
      ] as const)
        await sql`insert into ${table} (${table}, rank) values (${setting}, ${sql.lit(segments)})`.execute(db);
    },
    declareCost: async () => {},
    async add(db, entries) {
      await inBatches(entries, async (batch) => {
        const rows = sql.join(batch.map(({ key, text }) => sql`(${key}, ${text})`));
        return (await sql`insert into ${table} (rowid, text) values ${rows}`.execute(db)).rows;
      });
    },
    async remove(db, keys) {
      await inBatches(
        keys,
        async (batch) => (await sql`delete from ${table} where rowid in (${sql.join(batch)})`.execute(db)).rows,
      );
    },
    async purge(db) {
      // A removed entry is only marked until its segment is rewritten, and a merge under way may have copied it.
      while (await merge(db, name, PAGES_PER_MERGE));
      await merge(db, name, -PAGES_PER_MERGE);
      while (await merge(db, name, PAGES_PER_MERGE));
    },
    hasAll(keyColumn, words) {
      const query = words.map((word) => `"${word}"`).join(" ");
      // The plus keeps SQLite walking the index that gives the wanted order, instead of sorting every match.
      return sql<SqlBool>`+${sql.ref(keyColumn)} in (select rowid from ${table} where ${table} match ${query})`;
    },
  };
}
