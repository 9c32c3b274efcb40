import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterEach, beforeEach, expect, test } from "vitest";
import { backUp, restore } from "../../src/features/backup/index.ts";
import { databaseFile } from "../../src/storage/index.ts";
import { spanwheelJson } from "../support/cli.ts";
import { locationOf } from "../support/location.ts";
import { removeFolder, startTestService, type TestService, temporaryFolder } from "../support/service.ts";
import { messages, OK, trace } from "../support/spans.ts";

let service: TestService;
let folder: string;
let file: string;
let data: string;
beforeEach(async () => {
  service = await startTestService();
  folder = temporaryFolder();
  file = join(folder, "copy.db");
  data = join(folder, "restored");
});
afterEach(async () => {
  await service.close();
  removeFolder(folder);
});

async function sendTurn(to = service) {
  const { agent, tool, traceId } = trace();
  const input = { "gen_ai.input.messages": messages("user", "find the walrus") };
  await to.send([agent(1, null, input), tool(2, 1, "t", {}, { status: OK })]);
  return traceId;
}

test("a backup taken during ingest holds all that came before it, and its statistics agree with its turns", async () => {
  const acknowledged = [await sendTurn()];
  let isLoading = true;
  const load = (async () => {
    while (isLoading) acknowledged.push(await sendTurn());
  })();
  await expect.poll(() => acknowledged.length).toBeGreaterThan(5);
  const before = [...acknowledged];
  await spanwheelJson(["backup", file, "--data", service.data]).finally(() => {
    isLoading = false;
  });
  await load;
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(readdirSync(folder)).toEqual(["copy.db"]);

  const { traces } = await spanwheelJson(["restore", file, "--data", data]);
  const restored = await startTestService({ data });
  const { items } = await restored.get("/v1/trajectories?q=walrus&limit=1000&to=2100-01-01");
  expect(items).toHaveLength(Math.min(traces, 1000));
  for (const traceId of before) expect((await restored.request(`/v1/traces/${traceId}`)).status).toBe(200);
  await sendTurn(restored);
  expect((await restored.get("/v1/stats/tools")).items).toMatchObject([{ ok: traces + 1 }]);
  await restored.close();
});

test("neither command writes over anything", async () => {
  await sendTurn();
  await backUp(locationOf(service.data), file);
  await sendTurn();
  const bytes = readFileSync(file);
  await expect(backUp(locationOf(service.data), file)).rejects.toThrow(/exists already/);
  await expect(restore(file, locationOf(service.data))).rejects.toThrow(/already/);
  expect(readFileSync(file).equals(bytes)).toBe(true);
  expect(await service.trajectories()).toHaveLength(2);
});

const change = (statement: string) => () => {
  using database = new DatabaseSync(file);
  database.exec(statement);
};

test.each([
  ["cut short", () => writeFileSync(file, readFileSync(file).subarray(0, 20_000)), /cannot be restored.*malformed/],
  ["empty", () => writeFileSync(file, ""), /holds no Spanwheel store/],
  ["text", () => writeFileSync(file, "notes ".repeat(100)), /cannot be restored: file is not a database/],
  ["another program's", change("drop table span_chunks"), /holds no Spanwheel store/],
  ["from a newer version", change("insert into migrations values ('999-future', '2030')"), /newer Spanwheel/],
])("a backup that is %s is refused, and no store is left", async (_, spoil, message) => {
  await backUp(locationOf(service.data), file);
  spoil();
  await expect(restore(file, locationOf(data))).rejects.toThrow(message);
  expect(existsSync(databaseFile(data))).toBe(false);
});
