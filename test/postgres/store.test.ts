import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { openStore, storeOn } from "../../src/app/index.ts";
import { openEngine } from "../../src/storage/index.ts";
import { memoryContract } from "../features/memory/contract.ts";
import { arrivalOf, storeContract, stored } from "../storage/contract.ts";
import { spanwheel } from "../support/cli.ts";
import { locationOf } from "../support/location.ts";
import { freePort } from "../support/ports.ts";
import { trace } from "../support/spans.ts";

const newLocation = () => locationOf(randomUUID());

async function openEmpty() {
  const engine = await openEngine(newLocation());
  return { engine, store: storeOn(engine), dispose: () => engine.close() };
}

describe("the store contract", () => storeContract(openEmpty));
describe("the memory contract", () => memoryContract(openEmpty));

test("one replica appends and indexes while another is in the middle of a commit, and erasure waits for both", async () => {
  const location = newLocation();
  await using first = await openEngine(location);
  await using second = await openEngine(location);
  const [store, arrival] = [storeOn(second), arrivalOf([trace().agent(1, null)])];
  const { erasing } = await first.alongside("traces", async (tx) => {
    await stored(store, [arrival]);
    const erasing = store.erasure.erase({ type: "trace", id: arrival.traceId }, "test");
    const waiting = sql`select 1 from pg_locks where locktype = 'advisory' and not granted
      and database = (select oid from pg_database where datname = current_database())`;
    await expect.poll(async () => (await waiting.execute(tx)).rows).toHaveLength(1);
    return { erasing };
  });
  expect(await erasing).toMatchObject({ traces: 1, turns: 1 });
});

test("commits are synced even where the database's default is not to", async () => {
  const location = newLocation();
  {
    await using engine = await openEngine(location);
    const name = new URL(location.databaseUrl).pathname.slice(1);
    await sql`alter database ${sql.id(name)} set synchronous_commit = off`.execute(engine.writer);
  }
  await using engine = await openEngine(location);
  expect((await sql`show synchronous_commit`.execute(engine.writer)).rows).toEqual([{ synchronous_commit: "on" }]);
});

test("a search for a rare word uses the index, even while new entries wait to be merged into it", async () => {
  await using engine = await openEngine(newLocation());
  const index = engine.textIndex("turn_search");
  const textOf = (key) => Array.from({ length: 300 }, (_, place) => `w${(key * 300 + place).toString(36)}`).join(" ");
  await index.add(
    engine.writer,
    Array.from({ length: 1000 }, (_, key) => ({ key, text: textOf(key) })),
  );
  await sql`analyze turn_search`.execute(engine.writer);
  const matches = index.hasAll("turn", ["w7"]);
  const { rows } = await sql`explain select from generate_series(1, 1000) as turn where ${matches}`.execute(
    engine.reader,
  );
  expect(JSON.stringify(rows)).toContain("turn_search_words_idx");
});

test("a store from a newer version is refused", async () => {
  const location = newLocation();
  await using engine = await openEngine(location);
  await sql`insert into migrations values ('999-future', '2030-01-01T00:00:00Z')`.execute(engine.writer);
  await expect(openStore(location)).rejects.toThrow(/newer Spanwheel/);
});

test("several processes can create one store at once", async () => {
  const { databaseUrl } = newLocation();
  const results = await Promise.all(
    Array.from({ length: 4 }, () => spanwheel(["key", "create", "--scope", "read", "--database-url", databaseUrl])),
  );
  expect(results.map(({ stderr }) => stderr)).toEqual(["", "", "", ""]);
});

test("the database itself refuses to rewrite the audit log", async () => {
  await using engine = await openEngine(newLocation());
  await engine.writer.insertInto("audit").values({ at: 1, actor: "a", action: "b", details: "{}" }).execute();
  for (const change of ["update audit set actor = 'x'", "delete from audit"])
    await expect(sql.raw(change).execute(engine.writer)).rejects.toThrow(/append-only/);
});

test("no output shows the password", async () => {
  const { databaseUrl } = newLocation();
  const addresses = [
    databaseUrl.replace("@", ":sesame@"),
    `${databaseUrl}?password=sesame`,
    `postgres://spanwheel:sesame@127.0.0.1:${await freePort()}/none`,
    "postgres://spanwheel:sesame#1@127.0.0.1/none",
    "mysql://spanwheel:sesame@127.0.0.1/none",
  ];
  const results = await Promise.all(addresses.map((url) => spanwheel(["status", "--database-url", url])));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 1, 1, 1]);
  expect(JSON.stringify(results)).not.toContain("sesame");
  expect(results[2].stderr).toContain("ECONNREFUSED");
  for (const { stderr } of results.slice(3)) expect(stderr).toContain("must look like postgres://");
});
