import { hash } from "node:crypto";
import { type SqlBool, sql } from "kysely";
import { type Db, inBatches, type RankedIndex, type TextIndex } from "../engine.ts";

const removeFrom =
  (name: string) =>
  async (db: Db, keys: number[]): Promise<void> => {
    const remove = (batch: number[]) => sql`delete from ${sql.table(name)} where rowid in (${sql.join(batch)})`;
    await inBatches(keys, async (batch) => (await remove(batch).execute(db)).rows);
  };

/** FTS5 without a copy of the text or word positions, which would cost more disk than the compressed spans. */
export function sqliteTextIndex(name: string): TextIndex {
  const table = sql.table(name);
  const add: TextIndex["add"] = async (db, entries) => {
    await inBatches(entries, async (batch) => {
      const rows = sql.join(batch.map(({ key, text }) => sql`(${key}, ${text})`));
      return (await sql`insert into ${table} (rowid, text) values ${rows}`.execute(db)).rows;
    });
  };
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
    add,
    async replace(db, entries) {
      await removeFrom(name)(
        db,
        entries.map(({ key }) => key),
      );
      await add(db, entries);
    },
    remove: removeFrom(name),
    hasAll(keyColumn, words) {
      const query = words.map((word) => `"${word}"`).join(" ");
      // The plus keeps SQLite walking the index that gives the wanted order, instead of sorting every match.
      return sql<SqlBool>`+${sql.ref(keyColumn)} in (select rowid from ${table} where ${table} match ${query})`;
    },
  };
}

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
    remove: removeFrom(name),
    async search(db, { scopes, words, limit }) {
      if (scopes.length === 0 || words.length === 0) return [];
      const query = `scope: (${anyOf(scopes.map(scopeWord))}) AND text: (${anyOf(words)})`;
      const { rows } = await sql<{ key: number; score: number }>`select rowid as key, -bm25(${table}, 0, 1) as score
        from ${table} where ${table} match ${query} order by score desc, key desc limit ${limit}`.execute(db);
      return rows;
    },
  };
}
