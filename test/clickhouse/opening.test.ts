import { join } from "node:path";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { backUp } from "../../src/features/backup/index.ts";
import { openEngine } from "../../src/storage/index.ts";
import { erase, record } from "../features/privacy/support.ts";
import { spanwheel, spanwheelJson } from "../support/cli.ts";
import { flagsOf } from "../support/location.ts";
import { bytesInPostgres, inputsIn, newLocation, open, relayed, spanCountIn, turn } from "./support.ts";

test("a PostgreSQL store in use takes on ClickHouse, and from then on opens only with its own", async () => {
  const location = newLocation();
  const plain = { ...location, clickhouseUrl: undefined };
  const before = await open(plain);
  const [first] = await record(before.store, turn("première", { prompt: "Be brief. " }), turn("second"));

  const { engine, store } = await open(location);
  expect(await inputsIn(store, { q: "premiere", tool: "fetch" })).toEqual(["première"]);
  await store.warehouse.moveSpans(0);
  expect(await bytesInPostgres(engine)).toBe(0);
  expect(await spanCountIn(store, first)).toBe(2);

  const other = newLocation();
  const crossed = { ...location, clickhouseUrl: other.clickhouseUrl };
  await expect(openEngine(plain)).rejects.toThrow(/pass --clickhouse-url/);
  await expect(openEngine(crossed)).rejects.toThrow(/is empty, but this store/);
  await expect(openEngine({ ...other, clickhouseUrl: location.clickhouseUrl })).rejects.toThrow(/another Spanwheel/);
  await open({ ...other, clickhouseUrl: undefined });
  await open(other);
  await expect(openEngine(crossed)).rejects.toThrow(/another Spanwheel/);
});

test("a replica that was left running without ClickHouse loses no turn", async () => {
  const location = newLocation();
  const left = await open({ ...location, clickhouseUrl: undefined });
  const { store } = await open(location);
  await expect(record(left.store, turn("hello"))).rejects.toThrow(/restart with --clickhouse-url/);
  await record(store);
  expect(await inputsIn(store)).toEqual(["hello"]);
});

test("a store goes from ClickHouse to a file, a folder and ClickHouse again, also one that was emptied", async () => {
  const [source, folder, target] = [newLocation(), newLocation(), newLocation()];
  const { store } = await open(source);
  const [sent] = await record(store, turn("first", { prompt: "Be brief. " }), turn("second"));
  const file = join(source.data, "backup.db");
  await backUp(source, file);
  const sqlite = { env: { SPANWHEEL_DATA: folder.data } };
  expect(await spanwheelJson(["restore", file], sqlite)).toMatchObject({ traces: 2 });

  const emptied = await open(target);
  const [former] = await record(emptied.store, turn("former"));
  await inputsIn(emptied.store);
  await erase(emptied.store, { type: "trace", id: former.traceId });
  await sql`truncate tombstones, settings, audit, daily_usage`.execute(emptied.engine.writer);
  expect(await spanwheelJson(["migrate", ...flagsOf(target)], sqlite)).toMatchObject({ traces: 2 });
  await record(emptied.store);
  await emptied.engine.wipe();
  expect(await inputsIn(emptied.store)).toEqual(["first", "second"]);
  expect(await inputsIn(emptied.store, { q: "first" })).toEqual(["first"]);
  expect(await emptied.store.traces.readPacked([sent])).toEqual(await store.traces.readPacked([sent]));
});

test("a command says what is wrong with the address, and never its password", async () => {
  const { relay, location } = await relayed(newLocation());
  const withPassword = (password: string) => location.clickhouseUrl.replace("//", `//default:${password}@`);
  async function run(clickhouseUrl: string, args = ["--database-url", location.databaseUrl]) {
    const env = { SPANWHEEL_DATA: location.data, SPANWHEEL_CLICKHOUSE_URL: clickhouseUrl };
    const { stdout, stderr } = await spanwheel(["serve", "--port", "0", "--grpc-port", "0", ...args], { env });
    expect(stdout + stderr).not.toContain("hunter");
    return stderr;
  }
  expect(await run(withPassword("hunter2"), [])).toContain("--clickhouse-url needs --database-url");
  expect(await run(withPassword("12/hunter2"))).toContain("must look like http://");
  expect(await run(withPassword("hunter2").replace("http", "tcp"))).toContain("must look like http://");
  relay.close();
  expect(await run(withPassword("hunter2"))).toContain(`${location.clickhouseUrl}: ClickHouse is not available`);
});
