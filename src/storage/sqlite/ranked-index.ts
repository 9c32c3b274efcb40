import { hash } from "node:crypto";
import { sql } from "kysely";
import { inBatches, type RankedIndex } from "../engine.ts";

/** A scope is indexed as one made-up word, so that a search reads no other scope's matches. */
const scopeWord = (scope: string): string => `${hash("sha256", scope).slice(0, 32)}0`;
const anyOf = (words: string[]): string => words.map((word) => `"${word.replaceAll('"', '""')}"`).join(" OR ");

export function sqliteRankedIndex(name: string): RankedIndex {
  const table = sql.table(name);
  return {
    async create(db) {
      await sql`create virtual table ${table} using fts5(scope, text, tokenize = 'porter unicode61 remove_diacritics 2')`.execute(
        db,
      );
      // Otherwise a removed entry's words stay in the file until its segment is merged.
      await sql`insert into ${table} (${table}, rank) values ('secure-delete', 1)`.execute(db);
    },
    async add(db, entries) {
      await inBatches(entries, async (batch) => {
        const rows = sql.join(batch.map(({ key, scope, text }) => sql`(${key}, ${scopeWord(scope)}, ${text})`));
        return (await sql`insert into ${table} (rowid, scope, text) values ${rows}`.execute(db)).rows;
      });
    },
    async remove(db, keys) {
      await inBatches(
        keys,
        async (batch) => (await sql`delete from ${table} where rowid in (${sql.join(batch)})`.execute(db)).rows,
      );
    },
    async search(db, { scopes, words, limit }) {
      if (scopes.length === 0 || words.length === 0) return [];
      const query = `scope: (${anyOf(scopes.map(scopeWord))}) AND text: (${anyOf(words)})`;
      const { rows } = await sql<{ key: number; score: number }>`select rowid as key, -bm25(${table}, 0, 1) as score
        from ${table} where ${table} match ${query} order by score desc, key desc limit ${limit}`.execute(db);
      return rows;
    },
  };
}
