import {
  type ColumnDefinitionBuilder,
  type Compilable,
  CompiledQuery,
  type CreateTableBuilder,
  type DatabaseConnection,
  type Expression,
  type Insertable,
  type InsertObject,
  type Kysely,
  type SelectQueryBuilder,
  type SqlBool,
  sql,
} from "kysely";
import type { Syntax } from "./syntax.ts";
import type { Tables } from "./tables.ts";
import type { Warehouse } from "./warehouse.ts";

export type Db = Kysely<Tables>;

/** A full-text index over the rows of one table, by their integer keys. */
export interface TextIndex {
  create(db: Kysely<unknown>): Promise<void>;
  /** Tells the database what reading an entry costs, where its planner cannot know. */
  declareCost(db: Kysely<unknown>): Promise<void>;
  add(db: Db, entries: { key: number; text: string }[]): Promise<void>;
  /** For keys that have an entry. */
  replace(db: Db, entries: { key: number; text: string }[]): Promise<void>;
  remove(db: Db, keys: number[]): Promise<void>;
  /** True for rows whose `keyColumn` has all the words, which hold only letters and digits. */
  hasAll(keyColumn: string, words: string[]): Expression<SqlBool>;
}

/** A full-text index that ranks English text, each entry inside an opaque scope. */
export interface RankedIndex {
  create(db: Kysely<unknown>): Promise<void>;
  add(db: Db, entries: { key: number; scope: string; text: string }[]): Promise<void>;
  remove(db: Db, keys: number[]): Promise<void>;
  /** Entries with any of the words, best first. Scores compare only within one answer. */
  search(
    db: Db,
    query: { scopes: string[]; words: string[]; limit: number },
  ): Promise<{ key: number; score: number }[]>;
}

/** The stores of the other projects, which stand beside that of `default`. Each is known by its project's id. */
export interface Neighbours {
  /** Makes an empty store. */
  create(id: string): Promise<Engine>;
  /** A store that is missing is an error, and not a new and empty one. */
  open(id: string): Promise<Engine>;
  /** Removes whatever there is of it. */
  drop(id: string): Promise<void>;
}

/** All that differs between databases. The queries themselves are shared. */
export interface Engine extends AsyncDisposable {
  writer: Db;
  /** Sees every finished commit, and never waits for one. */
  reader: Db;
  /** Where the tables are, in a database that has schemas. */
  schema?: string;
  /** Where ClickHouse holds the spans and turns. */
  warehouse?: Warehouse;
  neighbours: Neighbours;
  syntax: Syntax;
  blobType: "blob" | "bytea";
  /** Adds an ascending integer primary key named `key`. */
  withKey<T extends string>(table: CreateTableBuilder<T>): CreateTableBuilder<T, "key">;
  /** After rows were inserted with keys of their own, makes new keys follow them. */
  resumeKeys(db: Db): Promise<void>;
  /** Stores the table in the order of its primary key, where the database can. */
  clustered<T extends string, C extends string>(table: CreateTableBuilder<T, C>): CreateTableBuilder<T, C>;
  /** A transaction that no other with the same `lock` runs beside, in any process. */
  exclusively<T>(lock: string, run: (tx: Db) => Promise<T>): Promise<T>;
  /** A transaction that waits only for those that hold the `lock` exclusively. */
  alongside<T>(lock: string, run: (tx: Db) => Promise<T>): Promise<T>;
  /** Takes such a lock exclusively, for the rest of a transaction. */
  lock(tx: Db, lock: string): Promise<void>;
  /** Keeps other transactions from changing the rows that the query finds. */
  locking<Table extends keyof Tables, Row>(
    query: SelectQueryBuilder<Tables, Table, Row>,
  ): SelectQueryBuilder<Tables, Table, Row>;
  /**
   * Runs an insert for any number of rows, in the way that is fastest here, inside a transaction.
   * The rows have the same columns, and are the statement's only parameters.
   */
  insertAll<Row extends object, Result>(
    tx: Db,
    rows: Row[],
    insert: (some: Row[]) => Compilable<Result>,
  ): Promise<Result[]>;
  /** Makes the database itself refuse to change or delete a table's rows. */
  makeAppendOnly(db: Kysely<unknown>, table: string): Promise<void>;
  textIndex(name: string): TextIndex;
  rankedIndex(name: string): RankedIndex;
  hasTable(name: string): Promise<boolean>;
  /**
   * Leaves no copy of deleted or changed rows in the files, while writes go on. It reads the whole store, so it comes
   * once, after the last change and outside any transaction. False where the files are a server's.
   */
  wipe(): Promise<boolean>;
  close(): Promise<void>;
}

/** For removing or rewriting spans, which share blocks and pieces. Appending and indexing wait for it, but not for each other. */
export const changeTraces = <T>(engine: Engine, change: (tx: Db) => Promise<T>): Promise<T> =>
  engine.exclusively("traces", change);

/** Steps of a transaction that need nothing of each other. If one fails the rest still end first, so none outlives it. */
export async function together(...steps: Promise<unknown>[]): Promise<void> {
  const all = Promise.all(steps);
  await Promise.allSettled([all, ...steps]);
  await all;
}

export const statement =
  (text: string) =>
  async (connection: DatabaseConnection): Promise<void> => {
    await connection.executeQuery(CompiledQuery.raw(text));
  };

export async function countOf<Table extends keyof Tables>(
  rows: SelectQueryBuilder<Tables, Table, object>,
): Promise<number> {
  const counted = rows.select(sql`count(*)`.as("count")).$castTo<{ count: number }>();
  return (await counted.executeTakeFirstOrThrow()).count;
}

export const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

/** Keeps a statement of up to 30 values a row under the 32,766 parameters that SQLite takes. */
const ROWS_PER_STATEMENT = 1000;

type Rows<Row> = Promise<Row[]> | { execute(): Promise<Row[]> };

/** `run` gives the rows for one batch, or a query for them. */
export async function inBatches<Item, Row>(items: Item[], run: (batch: Item[]) => Rows<Row>): Promise<Row[]> {
  const results: Row[][] = [];
  for (let start = 0; start < items.length; start += ROWS_PER_STATEMENT) {
    const rows = run(items.slice(start, start + ROWS_PER_STATEMENT));
    results.push(await ("execute" in rows ? rows.execute() : rows));
  }
  return results.flat();
}

/** Inserts the rows. Where one with the same `key` columns is there, it takes the row's other values. */
export async function upsert<Table extends keyof Tables>(
  db: Db,
  table: Table,
  key: (keyof Tables[Table] & string)[],
  rows: Insertable<Tables[Table]>[],
): Promise<void> {
  const others = Object.keys(rows[0] ?? {}).filter((column) => !(key as string[]).includes(column));
  const values = Object.fromEntries(others.map((column) => [column, sql.ref(`excluded.${column}`)]));
  const into = (db as unknown as Kysely<Record<string, Record<string, unknown>>>).insertInto(table as string);
  await inBatches(rows as Record<string, unknown>[], (batch) =>
    into.values(batch).onConflict((conflict) => conflict.columns(key).doUpdateSet(values)),
  );
}

/** Deletes the rows whose column holds one of the values. */
export async function deleteIn<Table extends keyof Tables>(
  db: Db,
  table: Table,
  column: keyof Tables[Table] & string,
  values: (string | number)[],
): Promise<void> {
  await inBatches(values, (batch) => db.deleteFrom<keyof Tables>(table).where(sql.ref(column), "in", batch));
}

/** Inserts rows and gives their new keys, in the rows' order. */
export async function insertKeyed<Table extends "turns" | "span_blocks">(
  engine: Engine,
  tx: Db,
  table: Table,
  rows: Insertable<Tables[Table]>[],
): Promise<number[]> {
  const inserted = await engine.insertAll(tx, rows, (batch) =>
    tx
      .insertInto(table)
      .values(batch as InsertObject<Tables, Table>[])
      .returning(sql<number>`key`.as("key")),
  );
  // Keys ascend in the order of insertion, while the order of returned rows is not promised.
  return inserted.map(({ key }) => key).sort((a, b) => a - b);
}
