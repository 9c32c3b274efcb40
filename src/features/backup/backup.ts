// A backup is one SQLite file, whichever database it came from or goes to.
import { existsSync } from "node:fs";
import { chmod, mkdir, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { sql } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { messageOf } from "../../lib/text.ts";
import { DEFAULT_PROJECT } from "../../model/caller.ts";
import type { Engine } from "../../storage/engine.ts";
import { openEngine } from "../../storage/open.ts";
import { databaseFile } from "../../storage/sqlite/engine.ts";
import type { DataOptions } from "../command-options.ts";
import { type ListedProject, ProjectStore } from "../projects/index.ts";
import { copyStore, plainTables } from "./copy.ts";
import { packInto } from "./parts.ts";
import { forgetOtherProjects, projectsIn, scratchIn } from "./scratch.ts";

/** Writes the store as it is at one moment into an empty folder. */
async function snapshot(source: Engine, data: string): Promise<void> {
  if (!source.schema) {
    await sql`vacuum into ${databaseFile(data)}`.execute(source.writer);
    return;
  }
  await using target = await openEngine({ data });
  const tables = await plainTables(target.writer);
  const oneMoment = source.reader.transaction().setIsolationLevel("repeatable read");
  await oneMoment.execute(async (tx) => {
    await source.warehouse?.keepFor(tx);
    await copyStore(tx, target, tables, source.warehouse);
  });
}

async function snapshotProject(home: Engine, { id, name }: ListedProject, data: string): Promise<void> {
  try {
    await using source = await home.neighbours.open(id);
    await snapshot(source, data);
  } catch (cause) {
    throw new Error(`no backup was written, as the project ${name} could not be read: ${messageOf(cause)}`, { cause });
  }
}

async function snapshotAll(home: Engine, data: string): Promise<string[]> {
  await snapshot(home, data);
  const others = await projectsIn(data);
  for (const project of others) {
    await using scratch = await scratchIn(data);
    await snapshotProject(home, project, scratch.path);
    await packInto(databaseFile(data), project.id, databaseFile(scratch.path));
  }
  return [DEFAULT_PROJECT, ...others.map(({ name }) => name)];
}

async function snapshotOne(home: Engine, name: string, data: string): Promise<string[]> {
  if (name === DEFAULT_PROJECT) await snapshot(home, data).then(() => forgetOtherProjects(data));
  else await snapshotProject(home, await new ProjectStore(home).require(name), data);
  return [name];
}

/** Writes the named project, or else all of them, while a service goes on using them. Gives their names. */
export async function backUp(location: DataOptions, file: string): Promise<string[]> {
  if (existsSync(file)) throw new Refusal("conflict", `${file} exists already; name a new file`);
  await mkdir(dirname(file), { recursive: true });
  await using scratch = await scratchIn(dirname(file));
  await using home = await openEngine(location);
  const { project } = location;
  const names = await (project ? snapshotOne(home, project, scratch.path) : snapshotAll(home, scratch.path));
  await chmod(databaseFile(scratch.path), 0o600);
  await rename(databaseFile(scratch.path), file);
  return names;
}
