import { closeSync, mkdirSync, openSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import type { Engine, Neighbours } from "../engine.ts";
import { migrated } from "../migrations/index.ts";
import type { Syntax } from "../syntax.ts";
import { openReader, openWriter } from "./dialect.ts";
import { insertEach } from "./insert-each.ts";
import { sqliteRankedIndex, sqliteTextIndex } from "./text-index.ts";
import { type SharedThreads, ThreadPool } from "./threads.ts";
import { sqliteWipe } from "./wipe.ts";

export const databaseFile = (folder: string): string => join(folder, "spanwheel.db");
export const projectFolder = (folder: string, id: string): string => join(folder, "projects", id);

const SYNTAX: Syntax = {
  attribute: (key) => sql`(attributes ->> ${`$.${JSON.stringify(key)}`})`,
  eachFinding: (turns) => sql`(select turns.*, found.key as finding, found.value as wasted
    from ${turns} left join json_each(findings) as found) as turns`,
  percentile: (column, share) => sql`percentile_cont(${sql.ref(column)}, ${sql.lit(share)})`,
};

const SHARED_THREADS = 4;

function neighboursIn(folder: string): Neighbours {
  const threads = { writing: new ThreadPool(SHARED_THREADS), reading: new ThreadPool(SHARED_THREADS) };
  const create = async (id: string): Promise<Engine> => migrated(await openSqlite(projectFolder(folder, id), threads));
  return {
    create,
    async open(id) {
      const path = databaseFile(projectFolder(folder, id));
      // An empty file would open as a new project, without its policies.
      if (!statSync(path, { throwIfNoEntry: false })?.size)
        throw new Refusal("unavailable", `${path} is missing or empty`);
      return create(id);
    },
    drop: (id) => rm(projectFolder(folder, id), { recursive: true, force: true, maxRetries: 3 }),
  };
}

export async function openSqlite(folder: string, threads?: SharedThreads): Promise<Engine> {
  const path = databaseFile(folder);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  createPrivately(path);
  const { writer, pipeline } = openWriter(path, threads?.writing);
  const reader = openReader(path, threads?.reading);
  const engine: Engine = {
    writer,
    reader,
    neighbours: neighboursIn(folder),
    syntax: SYNTAX,
    blobType: "blob",
    withKey: (table) => table.addColumn("key", "integer", (column) => column.primaryKey()),
    resumeKeys: async () => {},
    clustered: (table) => table.modifyEnd(sql`without rowid`),
    // SQLite has one writer at a time, whatever the lock.
    exclusively: (_lock, run) => writer.transaction().execute(() => run(pipeline)),
    alongside: (lock, run) => engine.exclusively(lock, run),
    lock: async () => {},
    locking: (query) => query,
    insertAll: insertEach,
    async makeAppendOnly(db, table) {
      for (const change of ["update", "delete"]) {
        await sql`create trigger ${sql.id(`${table}_no_${change}`)} before ${sql.raw(change)} on ${sql.table(table)}
          begin select raise(abort, ${sql.lit(`${table} is append-only`)}); end`.execute(db);
      }
    },
    textIndex: sqliteTextIndex,
    rankedIndex: sqliteRankedIndex,
    wipe: sqliteWipe(writer, path),
    hasTable: async (name) =>
      (await sql`select 1 from sqlite_schema where name = ${name}`.execute(writer)).rows.length > 0,
    close: async () => {
      // The last connection to close folds the log into the database, which only the writer may do.
      await reader.destroy();
      await writer.destroy();
    },
    [Symbol.asyncDispose]: () => engine.close(),
  };
  try {
    // Both settings last with the file. The first, which lets deleted data shrink it, takes only while it is empty.
    const { rows } = await sql<{ page_count: number }>`pragma page_count`.execute(writer);
    if (rows[0]?.page_count === 0) await sql`pragma auto_vacuum = incremental`.execute(writer);
    await sql`pragma journal_mode = wal`.execute(writer);
    return engine;
  } catch (error) {
    await engine.close();
    throw error;
  }
}

/** An existing file is not opened: closing any descriptor of it would drop this process's SQLite locks. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}
