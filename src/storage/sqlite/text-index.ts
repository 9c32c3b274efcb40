import { type SqlBool, sql } from "kysely";
import { inBatches, type TextIndex } from "../engine.ts";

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
    hasAll(keyColumn, words) {
      const query = words.map((word) => `"${word}"`).join(" ");
      // The plus keeps SQLite walking the index that gives the wanted order, instead of sorting every match.
      return sql<SqlBool>`+${sql.ref(keyColumn)} in (select rowid from ${table} where ${table} match ${query})`;
    },
  };
}
