// A PostgreSQL store and its ClickHouse database hold the same id, so that neither is used with another.
import { sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import type { Db, Engine } from "../engine.ts";
import { type ClickHouse, isAway } from "./client.ts";
import { STEPS } from "./schema.ts";

const LOCK = "migrations";

async function ownerOf(clickhouse: ClickHouse): Promise<string | undefined> {
  const [table] = await clickhouse.rows(sql`select 1 from system.tables
    where database = currentDatabase() and name = 'spanwheel_store'`);
  if (!table) return undefined;
  return (await clickhouse.rows<{ id: string }>(sql`select id from spanwheel_store order by at, id limit 1`))[0]?.id;
}

function assertOwner(owner: string | undefined, id: string | undefined): void {
  if (owner === id) return;
  throw new Refusal(
    "conflict",
    owner
      ? "the ClickHouse database belongs to another Spanwheel store; name this store's own, or an empty one for a store that has none"
      : "the ClickHouse database is empty, but this store keeps spans and turns in one; name that one, or restore a backup",
  );
}

const readLink = async (db: Db): Promise<{ id: string; steps: number } | undefined> =>
  (await sql<{ id: string; steps: number }>`select id, steps from clickhouse_link`.execute(db)).rows[0];

/** The id is committed first, so that a set-up which is cut short knows its own database again. */
const drawId = (postgres: Engine): Promise<string> =>
  postgres.exclusively(LOCK, async (tx) => {
    await sql`create table if not exists clickhouse_link (
      id text not null, steps integer not null default 0, purged_at bigint not null default 0)`.execute(tx);
    const id = (await readLink(tx))?.id ?? newId("store");
    await sql`insert into clickhouse_link (id) select ${id} where not exists (select from clickhouse_link)`.execute(tx);
    return id;
  });

async function setUp(postgres: Engine, clickhouse: ClickHouse): Promise<void> {
  const id = await drawId(postgres);
  await postgres.exclusively(LOCK, async (tx) => {
    const done = (await readLink(tx))?.steps ?? 0;
    if (done === 0 && !(await ownerOf(clickhouse))) {
      await clickhouse.run(sql`create table if not exists spanwheel_store (id String, at DateTime64 default now64())
        engine MergeTree order by id settings fsync_after_insert = 1, fsync_part_directory = 1`);
      await clickhouse.insert("spanwheel_store", [{ id }]);
    }
    assertOwner(await ownerOf(clickhouse), id);
    for (const step of STEPS.slice(done)) {
      for (const statement of step.clickhouse) await clickhouse.run(statement);
      for (const statement of step.postgres) await statement.execute(tx);
    }
    await sql`update clickhouse_link set steps = ${STEPS.length}`.execute(tx);
  });
}

export const isLinked = async (postgres: Engine): Promise<boolean> =>
  (await postgres.hasTable("clickhouse_link")) && ((await readLink(postgres.writer))?.steps ?? 0) > 0;

/** Sets up both databases if need be. A store that is set up opens while ClickHouse is away, and checks it later. */
export async function link(postgres: Engine, clickhouse: ClickHouse): Promise<ClickHouse> {
  const { id, steps = 0 } = ((await postgres.hasTable("clickhouse_link")) && (await readLink(postgres.writer))) || {};
  if (steps > STEPS.length)
    throw new Refusal("conflict", "this store's ClickHouse was set up by a newer Spanwheel; upgrade to open it");
  if (steps < STEPS.length) {
    await setUp(postgres, clickhouse);
    return clickhouse;
  }
  let isChecked = false;
  async function checked(): Promise<ClickHouse> {
    if (!isChecked) assertOwner(await ownerOf(clickhouse), id);
    isChecked = true;
    return clickhouse;
  }
  await checked().catch((error) => isAway(error) || Promise.reject(error));
  return {
    rows: async (query) => (await checked()).rows(query),
    run: async (statement) => (await checked()).run(statement),
    insert: async (table, rows) => (await checked()).insert(table, rows),
  };
}
