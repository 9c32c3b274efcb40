// Moves a whole store between SQLite and PostgreSQL, whose tables and columns have the same names.
import { type Kysely, sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { changeTraces, type Db, type Engine } from "../../storage/engine.ts";
import { advance } from "../../storage/state.ts";
import { BODY_TABLES, type BodyRow, type BodyTable, type Warehouse } from "../../storage/warehouse.ts";
import { reindexMemory } from "../memory/index.ts";

type Row = Record<string, unknown>;
type AnyDb = Kysely<Record<string, Row>>;
/** Rows copied, by table. */
export type Copied = Record<string, number>;

const PAGE_ROWS = 200;
const SCHEMA_TABLES = ["migrations", "migration_lock"];
/** What a service writes merely by running, which is no reason to call a store used. */
const BOOKKEEPING_TABLES = ["state", "setup_links", "sign_in_attempts"];

/** In the order they were made, which puts a table after those it refers to. Text indexes are left out. */
export async function plainTables(sqlite: Db): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`select name from sqlite_schema
    where name in (select name from pragma_table_list where type = 'table') and name not like 'sqlite%'
    order by rowid`.execute(sqlite);
  return rows.map(({ name }) => name).filter((name) => !SCHEMA_TABLES.includes(name));
}

export async function requireUnused(target: Db, tables: string[]): Promise<void> {
  for (const table of tables.filter((name) => !BOOKKEEPING_TABLES.includes(name))) {
    if (await (target as unknown as AnyDb).selectFrom(table).select(sql`1`.as("one")).limit(1).executeTakeFirst())
      throw new Refusal("conflict", `the database already holds Spanwheel data (in ${table}); name an empty one`);
  }
}

async function fillWhole(moved: Warehouse, table: BodyTable, rows: BodyRow[]): Promise<void> {
  await moved.fill(table, rows);
  if (rows.some(({ body }) => body.length === 0))
    throw new Error("some spans are missing from ClickHouse; if they were erased just now, try again");
}

async function copyTable(source: AnyDb, target: AnyDb, table: string, moved?: Warehouse): Promise<number> {
  const page: Row[] = [];
  let count = 0;
  async function flush(): Promise<void> {
    const withBodies = BODY_TABLES.find((name) => name === table);
    if (moved && withBodies) await fillWhole(moved, withBodies, page as (Row & BodyRow)[]);
    await target.insertInto(table).values(page.splice(0)).execute();
  }
  for await (const row of source.selectFrom(table).selectAll().stream(PAGE_ROWS)) {
    count++;
    if (page.push({ ...row }) === PAGE_ROWS) await flush();
  }
  if (page.length > 0) await flush();
  return count;
}

/** Copies all or nothing into an unused store. `source` must be a transaction that sees one moment, and `moved` its ClickHouse. */
export function copyStore(source: Db, target: Engine, tables: string[], moved?: Warehouse): Promise<Copied> {
  return changeTraces(target, async (tx) => {
    const [from, to] = [source, tx] as unknown as [AnyDb, AnyDb];
    await requireUnused(tx, tables);
    for (const table of BOOKKEEPING_TABLES) await to.deleteFrom(table).execute();
    const copied: Copied = {};
    for (const table of tables) copied[table] = await copyTable(from, to, table, moved);
    await target.resumeKeys(tx);
    await target.warehouse?.refill(tx);
    await reindexMemory(target, tx);
    // The index of turns cannot be read back, so they are derived again to fill it.
    await advance(tx, "generation");
    return copied;
  });
}
