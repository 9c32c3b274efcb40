import { readFileSync, statSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { sql } from "kysely";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { openStore, storeOn } from "../../src/app/index.ts";
import { databaseFile, openEngine, openSqlite, together } from "../../src/storage/index.ts";
import { spanwheel } from "../support/cli.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";
import { trace } from "../support/spans.ts";
import { arrivalOf, storeContract } from "./contract.ts";

let data: string;
beforeEach(() => {
  data = temporaryFolder();
});
afterEach(() => removeFolder(data));

describe("the store contract", () => {
  storeContract(async () => {
    const engine = await openEngine({ data });
    return { store: storeOn(engine), engine, dispose: () => engine.close() };
  });
});

test("commits are synced, and the file is private", async () => {
  const engine = await openSqlite(data);
  const { rows } = await sql`select * from pragma_synchronous, pragma_journal_mode`.execute(engine.writer);
  await engine.close();
  expect(rows).toEqual([{ synchronous: 2, journal_mode: "wal" }]);
  expect(statSync(databaseFile(data)).mode & 0o077).toBe(0);
});

test("a transaction that outlives the store fails, and starts no thread that would keep the process alive", async () => {
  const engine = await openSqlite(data);
  await sql`create table notes (text)`.execute(engine.writer);
  const late = engine.exclusively("notes", async (tx) => {
    await sql`insert into notes values ('before')`.execute(tx);
    await engine.close();
    await sql`insert into notes values ('after')`.execute(tx);
  });
  await expect(late).rejects.toThrow("the store is closed");
  await using reopened = await openSqlite(data);
  expect((await sql`select * from notes`.execute(reopened.reader)).rows).toEqual([]);
});

test("statements queued behind SQLite's own rollback are not committed alone", async () => {
  await using engine = await openSqlite(data);
  await sql`create table notes (text unique on conflict rollback)`.execute(engine.writer);
  const write = engine.exclusively("notes", (tx) =>
    together(...["a", "a", "b"].map((text) => sql`insert into notes values (${text})`.execute(tx))),
  );
  await expect(write).rejects.toThrow("UNIQUE");
  expect((await sql`select * from notes`.execute(engine.reader)).rows).toEqual([]);
});

test("arrivals of one commit share a block, and one that is sent again adds none", async () => {
  const store = await openStore({ data });
  const arrivals = Array.from({ length: 3 }, () => arrivalOf([trace().agent(1, null)]));
  for (const _ of [1, 2]) await store.traces.append(arrivals);
  await store.close();
  using database = new DatabaseSync(databaseFile(data), { readOnly: true });
  expect(database.prepare("select parts from span_blocks").all()).toEqual([{ parts: 3 }]);
});

test("a store from a newer version is refused untouched", async () => {
  await (await openStore({ data })).close();
  const database = new DatabaseSync(databaseFile(data));
  database.exec("insert into migrations values ('999-future', '2030-01-01T00:00:00Z')");
  database.close();
  const before = readFileSync(databaseFile(data));
  await expect(openStore({ data })).rejects.toThrow(/newer Spanwheel/);
  expect(readFileSync(databaseFile(data)).equals(before)).toBe(true);
});

test("a file that is no database is refused untouched", async () => {
  writeFileSync(databaseFile(data), "notes ".repeat(100));
  await expect(openStore({ data })).rejects.toThrow(/not a database/);
  expect(readFileSync(databaseFile(data), "utf8")).toBe("notes ".repeat(100));
});

test("several processes can create one store at once", async () => {
  const results = await Promise.all(
    Array.from({ length: 4 }, () => spanwheel(["key", "create", "--scope", "read", "--data", data])),
  );
  expect(results.map(({ stderr }) => stderr)).toEqual(["", "", "", ""]);
});

test("the database itself refuses to rewrite the audit log", async () => {
  const store = await openStore({ data });
  await store.audit.add({ actor: "lead", action: "release.approve" });
  await store.close();
  using database = new DatabaseSync(databaseFile(data));
  for (const change of ["update audit set actor = 'x'", "delete from audit"])
    expect(() => database.exec(change)).toThrow(/append-only/);
});
