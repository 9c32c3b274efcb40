import { type RawBuilder, type SqlBool, sql } from "kysely";
import { folded, wordsOf } from "../../lib/words.ts";
import { type Db, inBatches, type RankedIndex, type TextIndex } from "../engine.ts";

/** An entry of an index must fit a third of a page. */
const MAX_WORD_LENGTH = 200;

/** Words as SQLite's tokeniser finds them. PostgreSQL's own parser would keep an address or a path in one piece. */
export const indexWords = (text: string): string[] =>
  wordsOf(folded(text)).map((word) => word.slice(0, MAX_WORD_LENGTH).toWellFormed());

const removeFrom =
  (name: string) =>
  async (db: Db, keys: number[]): Promise<void> => {
    if (keys.length > 0) await sql`delete from ${sql.table(name)} where key = any(${keys})`.execute(db);
  };

export function postgresTextIndex(name: string): TextIndex {
  const table = sql.table(name);
  const costOfReading = sql.id(`${name}_cost`);
  const wordSet = (text: string): unknown => sql`string_to_array(${[...new Set(indexWords(text))].join(" ")}, ' ')`;
  const insert =
    (ending: RawBuilder<unknown>): TextIndex["add"] =>
    async (db, entries) => {
      await inBatches(entries, async (batch) => {
        const rows = sql.join(batch.map(({ key, text }) => sql`(${key}, ${wordSet(text)})`));
        return (await sql`insert into ${table} (key, words) values ${rows} ${ending}`.execute(db)).rows;
      });
    };
  return {
    async create(db) {
      await sql`create table ${table} (key bigint primary key, words text[] collate "C" not null)`.execute(db);
      await sql`create index on ${table} using gin (words)`.execute(db);
    },
    async declareCost(db) {
      // Words are stored out of line, at about 20 µs a row to fetch. The planner counts nothing for that, and so would
      // read them all rather than use the index. This function does nothing, and claims that cost.
      await sql`create function ${costOfReading}(bigint) returns bigint language plpgsql immutable cost 1000
        as 'begin return $1; end'`.execute(db);
    },
    add: insert(sql``),
    replace: insert(sql`on conflict (key) do update set words = excluded.words`),
    remove: removeFrom(name),
    hasAll: (keyColumn, words) =>
      sql<SqlBool>`${sql.ref(keyColumn)} in (select key from ${table}
        where words @> ${wordSet(words.join(" "))} and ${costOfReading}(key) is not null)`,
  };
}

export function postgresRankedIndex(name: string): RankedIndex {
  const table = sql.table(name);
  return {
    async create(db) {
      await sql`create table ${table} (key bigint primary key, scope text not null, words tsvector not null)`.execute(
        db,
      );
      await sql`create index on ${table} using hash (scope)`.execute(db);
      await sql`create index on ${table} using gin (words)`.execute(db);
    },
    async add(db, entries) {
      await inBatches(entries, async (batch) => {
        const rows = batch.map(
          ({ key, scope, text }) => sql`(${key}, ${scope}, to_tsvector('english', ${indexWords(text).join(" ")}))`,
        );
        return (await sql`insert into ${table} (key, scope, words) values ${sql.join(rows)}`.execute(db)).rows;
      });
    },
    remove: removeFrom(name),
    async search(db, { scopes, words, limit }) {
      const query = sql`to_tsquery('english', ${indexWords(words.join(" ")).join(" | ")})`;
      const { rows } = await sql<{ key: number; score: number }>`select key, ts_rank(words, ${query}, 1) as score
        from ${table} where scope = any(${scopes}) and words @@ ${query}
        order by score desc, key desc limit ${limit}`.execute(db);
      return rows;
    },
  };
}
