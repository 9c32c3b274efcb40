import { Kysely, sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { type Db, type Engine, inBatches } from "../engine.ts";
import type { Syntax } from "../syntax.ts";
import type { Tables } from "../tables.ts";
import { pooledDialect } from "./dialect.ts";
import { SCHEMA } from "./settings.ts";
import { postgresRankedIndex, postgresTextIndex } from "./text-index.ts";

const SYNTAX: Syntax = {
  attribute: (key) => sql`(attributes::json ->> ${key}::text)`,
  eachFinding: (turns) => sql`(select turns.*, found.key as finding, found.value::float8 as wasted
    from ${turns} left join json_each_text(findings::json) as found on true) as turns`,
  percentile: (column, share) => sql`percentile_cont(${sql.lit(share)}) within group (order by ${sql.ref(column)})`,
};

async function take(how: string, tx: Db, lock: string): Promise<void> {
  await sql`select ${sql.raw(how)}(hashtextextended(${`${SCHEMA}:${lock}`}, 0))`.execute(tx);
}

export function openPostgres(url: string): Engine {
  if (!/^postgres(ql)?:\/\//.test(url) || url.includes("#")) {
    throw new Refusal(
      "invalid",
      "the database address must look like postgres://user:password@host/database, with # / ? in a password percent-encoded",
    );
  }
  // Two pools, so that writes which wait for a lock hold up no read.
  const writer = new Kysely<Tables>({ dialect: pooledDialect(url) });
  const reader = new Kysely<Tables>({ dialect: pooledDialect(url) });
  const close = async (): Promise<void> => {
    await Promise.all([reader.destroy(), writer.destroy()]);
  };
  const under =
    (how: string): Engine["exclusively"] =>
    (lock, run) =>
      writer.transaction().execute(async (tx) => {
        await take(how, tx, lock);
        return run(tx);
      });
  return {
    writer,
    reader,
    schema: SCHEMA,
    syntax: SYNTAX,
    blobType: "bytea",
    withKey: (table) =>
      table.addColumn("key", "bigint", (column) => column.primaryKey().generatedByDefaultAsIdentity()),
    async resumeKeys(db) {
      const { rows } = await sql<{ name: string }>`select table_name as name from information_schema.columns
        where table_schema = ${SCHEMA} and column_name = 'key' and is_identity = 'YES'`.execute(db);
      for (const { name } of rows)
        await sql`select setval(pg_get_serial_sequence(${name}, 'key'), max(key)) from ${sql.table(name)}`.execute(db);
    },
    clustered: (table) => table,
    exclusively: under("pg_advisory_xact_lock"),
    alongside: under("pg_advisory_xact_lock_shared"),
    lock: (tx, lock) => take("pg_advisory_xact_lock", tx, lock),
    locking: (query) => query.forUpdate(),
    insertAll: (tx, rows, insert) => inBatches(rows, async (batch) => (await tx.executeQuery(insert(batch))).rows),
    async makeAppendOnly(db, table) {
      await sql`create or replace function refuse_change() returns trigger language plpgsql
        as $$ begin raise exception '% is append-only', tg_table_name; end $$`.execute(db);
      await sql`create trigger append_only before update or delete on ${sql.table(table)}
        for each row execute function refuse_change()`.execute(db);
    },
    textIndex: postgresTextIndex,
    rankedIndex: postgresRankedIndex,
    hasTable: async (name) =>
      (await sql`select 1 where to_regclass(${name}) is not null`.execute(writer)).rows.length > 0,
    wipe: async () => false,
    close,
    [Symbol.asyncDispose]: close,
  };
}
