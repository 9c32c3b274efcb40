// Copies a data folder, with all its projects, into PostgreSQL.
import { sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import type { Engine } from "../../storage/engine.ts";
import { openEngine, type StoreLocation } from "../../storage/open.ts";
import { ProjectStore } from "../projects/index.ts";
import { type Copied, copyStore, plainTables, requireUnused } from "./copy.ts";

/** Keeps every other process out until the engine closes. It fails if one has the store open, even idly. */
async function holdAlone(sqlite: Engine): Promise<void> {
  await sql`pragma locking_mode = exclusive`.execute(sqlite.writer);
  await sqlite.writer
    .transaction()
    .execute(async () => {})
    .catch((cause) => {
      throw new Refusal("conflict", "the data folder is in use; stop the service, so that no span is left behind", {
        cause,
      });
    });
}

/** Makes the store of the project `id` beside `home`, as a copy of a SQLite store. */
export async function copyAsProject(sqlite: Engine, home: Engine, id: string): Promise<Copied> {
  await using target = await home.neighbours.create(id);
  return await copyStore(sqlite.writer, target, await plainTables(sqlite.writer));
}

/** The database must be unused, and the folder is left as it is. */
export async function moveToPostgres(location: StoreLocation): Promise<Copied> {
  await using source = await openEngine({ data: location.data });
  await holdAlone(source);
  // No reader gets in any more.
  const projects = new ProjectStore({ ...source, reader: source.writer });
  await using target = await openEngine(location);
  const tables = await plainTables(source.writer);
  await requireUnused(target.writer, tables);
  await using undoing = new AsyncDisposableStack();
  const copies: Copied[] = [];
  for (const { id } of await projects.others()) {
    // An attempt that was killed may have left it.
    await target.neighbours.drop(id);
    undoing.defer(() => target.neighbours.drop(id).catch(() => {}));
    await using project = await source.neighbours.open(id);
    copies.push(await copyAsProject(project, target, id));
  }
  // Last, since no project is there until the list is.
  copies.push(await copyStore(source.writer, target, tables));
  undoing.move();
  return Object.fromEntries(tables.map((table) => [table, copies.reduce((sum, one) => sum + (one[table] ?? 0), 0)]));
}
