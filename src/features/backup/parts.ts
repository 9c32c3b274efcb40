// A backup of a whole service is the store of `default`, with the other projects' stores as rows of one more table.
import { createReadStream } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Refusal } from "../../lib/errors.ts";

const PART_BYTES = 4 * 1024 * 1024;

export async function packInto(backup: string, id: string, file: string): Promise<void> {
  using database = new DatabaseSync(backup);
  database.exec("create table if not exists backup_parts (key integer primary key, id text, bytes blob); begin");
  const insert = database.prepare("insert into backup_parts (id, bytes) values (?, ?)");
  for await (const part of createReadStream(file, { highWaterMark: PART_BYTES })) insert.run(id, part);
  database.exec("commit");
}

export async function unpackFrom(backup: string, id: string, file: string): Promise<void> {
  using database = new DatabaseSync(backup);
  if (!database.prepare("select 1 from sqlite_schema where name = 'backup_parts'").get())
    throw new Refusal(
      "invalid",
      "this is a copy of the project default alone; pass --project default, or use a backup",
    );
  const parts = database.prepare("select bytes from backup_parts where id = ? order by key").iterate(id);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(
    file,
    Iterator.from(parts).map(({ bytes }) => bytes as Uint8Array),
    { mode: 0o600 },
  );
}

export function dropParts(backup: string): void {
  using database = new DatabaseSync(backup);
  database.exec("drop table if exists backup_parts; vacuum");
}
