// A backup is one SQLite file, whichever database it came from or goes to.

import { existsSync } from "node:fs";
import { chmod, copyFile, link, mkdir, mkdtempDisposable, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { messageOf } from "../../lib/text.ts";
import type { Engine } from "../../storage/engine.ts";
import { openEngine, type StoreLocation } from "../../storage/open.ts";
import { databaseFile } from "../../storage/sqlite/engine.ts";
import { type Copied, copyStore, plainTables } from "./copy.ts";

/** Work is done beside its destination and moved there at the end, so that a file under that name is always whole. */
const scratchIn = (folder: string): ReturnType<typeof mkdtempDisposable> =>
  mkdtempDisposable(join(folder, ".spanwheel-"));

/** Writes the store as it is at one moment, while a service goes on using it. */
export async function backUp(location: StoreLocation, file: string): Promise<void> {
  if (existsSync(file)) throw new Refusal("conflict", `${file} exists already; name a new file`);
  await mkdir(dirname(file), { recursive: true });
  await using scratch = await scratchIn(dirname(file));
  {
    await using source = await openEngine(location);
    if (location.databaseUrl) {
      await using target = await openEngine({ data: scratch.path });
      const tables = await plainTables(target.writer);
      const oneMoment = source.reader.transaction().setIsolationLevel("repeatable read");
      await oneMoment.execute(async (snapshot) => {
        await source.warehouse?.keepFor(snapshot);
        await copyStore(snapshot, target, tables, source.warehouse);
      });
    } else {
      await sql`vacuum into ${databaseFile(scratch.path)}`.execute(source.writer);
    }
  }
  await chmod(databaseFile(scratch.path), 0o600);
  await rename(databaseFile(scratch.path), file);
}

/** Why a SQLite file is no whole store, if it is not. */
function flawIn(path: string): string | undefined {
  try {
    using database = new DatabaseSync(path);
    if (!database.prepare("select 1 from sqlite_schema where name = 'span_chunks'").get())
      return "it holds no Spanwheel store";
    const finding = database.prepare("pragma quick_check(1)").get()?.quick_check;
    return finding === "ok" ? undefined : `it is damaged (${finding})`;
  } catch (error) {
    return messageOf(error);
  }
}

/** Fills a new data folder or an unused database from a backup, which is left as it is. */
export async function restore(file: string, location: StoreLocation): Promise<void> {
  const { data, databaseUrl } = location;
  if (!existsSync(file)) throw new Refusal("not_found", `there is no file ${file}`);
  if (existsSync(`${file}-wal`))
    throw new Refusal("invalid", `${file} is a store in use, with more in its log; make a backup of it first`);
  if (!databaseUrl) {
    const left = ["", "-wal"].map((suffix) => databaseFile(data) + suffix).find(existsSync);
    if (left) throw new Refusal("conflict", `${left} exists already; restore into a new folder`);
    await mkdir(data, { recursive: true, mode: 0o700 });
  }
  await using scratch = await scratchIn(databaseUrl ? tmpdir() : data);
  await copyFile(file, databaseFile(scratch.path));
  await chmod(databaseFile(scratch.path), 0o600);
  const flaw = flawIn(databaseFile(scratch.path));
  if (flaw) throw new Refusal("invalid", `${file} cannot be restored: ${flaw}`);
  if (databaseUrl) {
    await moveToPostgres({ ...location, data: scratch.path });
  } else {
    // Opening it upgrades an older backup and refuses a newer one.
    await (await openEngine({ data: scratch.path })).close();
    await link(databaseFile(scratch.path), databaseFile(data));
  }
}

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

/** Copies a data folder into an unused database, and leaves the folder as it is. */
export async function moveToPostgres(location: StoreLocation): Promise<Copied> {
  await using source = await openEngine({ data: location.data });
  await holdAlone(source);
  await using target = await openEngine(location);
  return await copyStore(source.writer, target, await plainTables(source.writer));
}
