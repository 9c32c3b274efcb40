import { Kysely, sql } from "kysely";
import type pg from "pg";
import { Refusal } from "../../lib/errors.ts";
import { type Db, type Engine, inBatches, type Neighbours } from "../engine.ts";
import { migrated } from "../migrations/index.ts";
import type { Syntax } from "../syntax.ts";
import type { Tables } from "../tables.ts";
import { openPool, pooledDialect } from "./dialect.ts";
import { SCHEMA, schemaOf } from "./settings.ts";
import { postgresRankedIndex, postgresTextIndex } from "./text-index.ts";

const SYNTAX: Syntax = {
  attribute: (key) => sql`(attributes::json ->> ${key}::text)`,
  eachFinding: (turns) => sql`(select turns.*, found.key as finding, found.value::float8 as wasted
    from ${turns} left join json_each_text(findings::json) as found on true) as turns`,
  percentile: (column, share) => sql`percentile_cont(${sql.lit(share)}) within group (order by ${sql.ref(column)})`,
};

/** Two pools, so that writes which wait for a lock hold up no read. */
interface Pools {
  writing: pg.Pool;
  reading: pg.Pool;
  /** How many connections of each pool one store may hold. */
  share: number;
}

const OWN_CONNECTIONS = 8;
/** For all projects but `default`. One takes half at most, so that it cannot keep the others waiting. */
const SHARED_CONNECTIONS = 12;

const openPools = (url: string, size: number, share: number): Pools => ({
  writing: openPool(url, size),
  reading: openPool(url, size),
  share,
});

function neighboursOn(pools: Pools): Neighbours {
  const neighbours: Neighbours = {
    create: (id) => migrated(engineOn(pools, schemaOf(id), neighbours)),
    async open(id) {
      const engine = engineOn(pools, schemaOf(id), neighbours);
      if (await engine.hasTable("migrations")) return migrated(engine);
      throw new Refusal("unavailable", `the schema ${engine.schema} is missing`);
    },
    async drop(id) {
      await using engine = engineOn(pools, schemaOf(id), neighbours);
      await engine.exclusively("migrations", (tx) => tx.schema.dropSchema(schemaOf(id)).ifExists().cascade().execute());
    },
  };
  return neighbours;
}

export function openPostgres(url: string): Engine {
  if (!/^postgres(ql)?:\/\//.test(url) || url.includes("#")) {
    throw new Refusal(
      "invalid",
      "the database address must look like postgres://user:password@host/database, with # / ? in a password percent-encoded",
    );
  }
  const own = openPools(url, OWN_CONNECTIONS, OWN_CONNECTIONS);
  const shared = openPools(url, SHARED_CONNECTIONS, SHARED_CONNECTIONS / 2);
  const engine = engineOn(own, SCHEMA, neighboursOn(shared));
  let closed: Promise<unknown> | undefined;
  async function close(): Promise<void> {
    closed ??= Promise.all([own, shared].flatMap(({ writing, reading }) => [writing.end(), reading.end()]));
    await Promise.all([engine.close(), closed]);
  }
  return { ...engine, close, [Symbol.asyncDispose]: close };
}

function engineOn({ writing, reading, share }: Pools, schema: string, neighbours: Neighbours): Engine {
  const writer = new Kysely<Tables>({ dialect: pooledDialect(writing, schema, share) });
  const reader = new Kysely<Tables>({ dialect: pooledDialect(reading, schema, share) });
  async function take(how: string, tx: Db, lock: string): Promise<void> {
    await sql`select ${sql.raw(how)}(hashtextextended(${`${schema}:${lock}`}, 0))`.execute(tx);
  }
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
    schema,
    neighbours,
    syntax: SYNTAX,
    blobType: "bytea",
    withKey: (table) =>
      table.addColumn("key", "bigint", (column) => column.primaryKey().generatedByDefaultAsIdentity()),
    async resumeKeys(db) {
      const { rows } = await sql<{ name: string }>`select table_name as name from information_schema.columns
        where table_schema = ${schema} and column_name = 'key' and is_identity = 'YES'`.execute(db);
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
