import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterEach, beforeEach, expect, test } from "vitest";
import { openStore } from "../../src/app/index.ts";
import { backUp, moveToPostgres } from "../../src/features/backup/index.ts";
import { databaseFile } from "../../src/storage/index.ts";
import { keptVersions, unpackStore } from "../storage/kept-stores.ts";
import { spanwheel } from "../support/cli.ts";
import { locationOf } from "../support/location.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";

let data: string;
beforeEach(async () => {
  data = temporaryFolder();
  unpackStore(keptVersions()[0], data);
  await (await openStore({ data })).close();
});
afterEach(() => removeFolder(data));

function rowsOf(file: string) {
  using database = new DatabaseSync(file);
  const tables = database.prepare("select name from pragma_table_list where type = 'table'").all();
  const names = tables.map(({ name }) => `${name}`).filter((name) => !/^(sqlite|migration|state$)/.test(name));
  const rows = (name: string) => database.prepare(`select * from ${name}`).all();
  const printed = (row: object) =>
    JSON.stringify(row, (_, value) => (value instanceof Uint8Array ? Buffer.from(value).toString("hex") : value));
  return Object.fromEntries(names.map((name) => [name, rows(name).map(printed).sort()]));
}

test("every row of every table survives the way there and back, and the folder is left as it was", async () => {
  const before = readFileSync(databaseFile(data));
  const copied = await moveToPostgres(locationOf(data));
  expect(readFileSync(databaseFile(data)).equals(before)).toBe(true);
  await backUp(locationOf(data), join(data, "back.db"));

  const original = rowsOf(databaseFile(data));
  expect(rowsOf(join(data, "back.db"))).toEqual(original);
  expect(copied).toMatchObject({ span_chunks: original.span_chunks.length, memories: original.memories.length });
  await expect(moveToPostgres(locationOf(data))).rejects.toThrow(/already holds/);
});

test("memories are found by their words afterwards", async () => {
  await moveToPostgres(locationOf(data));
  const [{ agent, user_id, content }] = rowsOf(databaseFile(data)).memories.map((row) => JSON.parse(row));
  const store = await openStore(locationOf(data));
  const found = await store.memories.search([agent], user_id, content.match(/\w+/g), 10);
  await store.close();
  expect(JSON.stringify(found)).toContain(JSON.stringify(content));
});

test("a folder that a service has open, even idly, is refused", async () => {
  const store = await openStore({ data });
  const { code, stderr } = await spanwheel(["migrate", "--data", data, "--database-url", locationOf(data).databaseUrl]);
  await store.close();
  expect([code, stderr]).toEqual([1, expect.stringContaining("stop the service")]);
});
