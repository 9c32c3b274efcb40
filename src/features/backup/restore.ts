import { existsSync } from "node:fs";
import { chmod, copyFile, link, mkdir, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { DatabaseSync } from "node:sqlite";
import { Refusal } from "../../lib/errors.ts";
import { localActor } from "../../lib/terminal/local-actor.ts";
import { messageOf } from "../../lib/text.ts";
import { DEFAULT_PROJECT } from "../../model/caller.ts";
import { openEngine } from "../../storage/open.ts";
import { databaseFile, projectFolder } from "../../storage/sqlite/engine.ts";
import type { DataOptions } from "../command-options.ts";
import { type ListedProject, ProjectStore } from "../projects/index.ts";
import { copyAsProject, moveToPostgres } from "./move.ts";
import { dropParts, unpackFrom } from "./parts.ts";
import { forgetOtherProjects, projectsIn, scratchIn } from "./scratch.ts";

export type RestoreOptions = DataOptions & { from?: string };

/** They are the service's, so a store that becomes another project must not bring them along. */
const ACCOUNT_TABLES = ["sessions", "operator_roles", "operators", "api_keys", "setup_links", "projects"] as const;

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

function requireWhole(data: string, what: string): void {
  const flaw = flawIn(databaseFile(data));
  if (flaw) throw new Refusal("invalid", `${what} cannot be restored: ${flaw}`);
}

/** Puts a project of the backup in `scratch` where a data folder would have it, and gives that folder. */
async function unpack(scratch: string, { id, name }: ListedProject): Promise<string> {
  const what = `the project ${name}`;
  if (!/^\w+$/.test(id)) throw new Refusal("invalid", `${what} cannot be restored: its id is damaged`);
  const folder = projectFolder(scratch, id);
  await unpackFrom(databaseFile(scratch), id, databaseFile(folder));
  requireWhole(folder, what);
  return folder;
}

async function moveInto(data: string, id: string, folder: string): Promise<void> {
  await mkdir(projectFolder(data, id), { recursive: true, mode: 0o700 });
  await rename(databaseFile(folder), databaseFile(projectFolder(data, id)));
}

/** A project's own backup holds no accounts. */
function holdsAccounts(scratch: string): boolean {
  using database = new DatabaseSync(databaseFile(scratch));
  return database.prepare("select 1 from operators union all select 1 from api_keys").get() !== undefined;
}

/** The folder with the backup's project `from`. Unnamed, that is the one called `name`, or the only one. */
async function sourceIn(scratch: string, name: string, from?: string): Promise<string> {
  const others = await projectsIn(scratch);
  const packed = others.find((project) => project.name === (from ?? name));
  if (packed) return unpack(scratch, packed);
  const isOneProject = others.length === 0 && !holdsAccounts(scratch);
  if (from !== DEFAULT_PROJECT && !isOneProject) {
    const names = [DEFAULT_PROJECT, ...others.map((project) => project.name)].join(", ");
    throw new Refusal(
      "not_found",
      `the backup has no project ${from ?? name}, but only ${names}; name one with --from`,
    );
  }
  if (others.length > 0) dropParts(databaseFile(scratch));
  return scratch;
}

/** As a new project of a service, which may be running. */
async function restoreProject(scratch: string, name: string, location: RestoreOptions): Promise<string[]> {
  const data = await sourceIn(scratch, name, location.from);
  await using home = await openEngine(location);
  await new ProjectStore(home).create(name, localActor(), async (id) => {
    {
      await using copy = await openEngine({ data });
      for (const table of ACCOUNT_TABLES) await copy.writer.deleteFrom(table).execute();
      if (location.databaseUrl) await copyAsProject(copy, home, id);
    }
    if (!location.databaseUrl) await moveInto(location.data, id, data);
  });
  return [name];
}

async function restoreService(scratch: string, location: DataOptions): Promise<string[]> {
  const listed = await projectsIn(scratch);
  const others = location.project ? [] : listed;
  for (const project of others) await unpack(scratch, project);
  if (listed.length > 0) dropParts(databaseFile(scratch));
  if (location.project) await forgetOtherProjects(scratch);
  if (location.databaseUrl) {
    await moveToPostgres({ ...location, data: scratch });
  } else {
    for (const { id } of others) await moveInto(location.data, id, projectFolder(scratch, id));
    await link(databaseFile(scratch), databaseFile(location.data));
  }
  return [DEFAULT_PROJECT, ...others.map(({ name }) => name)];
}

/**
 * Fills a new data folder or an unused database from a backup, which is left as it is, or adds the named project to
 * any. Gives the names of the projects that it made.
 */
export async function restore(file: string, location: RestoreOptions): Promise<string[]> {
  const { data, databaseUrl } = location;
  const added = location.project !== DEFAULT_PROJECT && location.project;
  if (location.from && !added) throw new Refusal("invalid", "--from needs --project, with the name of a new project");
  if (!existsSync(file)) throw new Refusal("not_found", `there is no file ${file}`);
  if (existsSync(`${file}-wal`))
    throw new Refusal("invalid", `${file} is a store in use, with more in its log; make a backup of it first`);
  if (!databaseUrl) {
    const left = !added && ["", "-wal"].map((suffix) => databaseFile(data) + suffix).find(existsSync);
    if (left) throw new Refusal("conflict", `${left} exists already; restore into a new folder`);
    await mkdir(data, { recursive: true, mode: 0o700 });
  }
  await using scratch = await scratchIn(databaseUrl ? tmpdir() : data);
  await copyFile(file, databaseFile(scratch.path));
  await chmod(databaseFile(scratch.path), 0o600);
  requireWhole(scratch.path, file);
  return await (added ? restoreProject(scratch.path, added, location) : restoreService(scratch.path, location));
}
