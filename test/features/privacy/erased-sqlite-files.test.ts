// Searches every file of a running service, and its blocks once inflated.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { zstdDecompressSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../../src/app/index.ts";
import { databaseFile, jobQueue, openEngine } from "../../../src/storage/index.ts";
import { arrivalOf, stored } from "../../storage/contract.ts";
import { unpackStore } from "../../storage/kept-stores.ts";
import { signIn } from "../../support/operator.ts";
import { removeFolder, startTestService, temporaryFolder } from "../../support/service.ts";
import { turn } from "../feedback/turns.ts";
import { agentOn } from "../memory/support.ts";
import { liveThrough, toldByApi, tracesOf } from "./people.ts";

const [ANN, PLUM] = ["wqzannxkv", "jxqplumzwv"];

function foundIn(data: string, sought: string[]): string[] {
  // Read by another process, since closing a file here would drop this process's locks on it.
  const files = readdirSync(data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  using database = new DatabaseSync(databaseFile(data), { readOnly: true });
  const blocks = database.prepare("select body from span_blocks").all();
  const bytes = Buffer.concat([
    execFileSync("cat", paths, { maxBuffer: 2 ** 30 }),
    ...blocks.map(({ body }) => zstdDecompressSync(body as Uint8Array)),
  ]);
  return sought.filter((text) => bytes.includes(text));
}

async function started(options = {}) {
  const service = await startTestService(options);
  onTestFinished(() => service.close());
  return service;
}

test("nothing of an erased user is in the API or the files, also after their spans come again", async () => {
  const service = await started();
  const traceIds = await liveThrough(service, ANN, PLUM);
  await liveThrough(service, "bob", "pear");
  const [{ id }] = await service.trajectories(`trace_id=${traceIds[0]}`);
  {
    await using engine = await openEngine({ data: service.data });
    await jobQueue("work on a turn", engine.writer).finish([id]);
  }
  const sought = [ANN, PLUM, ...traceIds];
  expect(foundIn(service.data, sought)).toEqual(sought);

  await service.call("/v1/erasures", { type: "user", id: ANN });
  expect(foundIn(service.data, [...sought, "pear"])).toEqual(["pear"]);
  expect(await toldByApi(service, traceIds)).not.toMatch(new RegExp(sought.join("|")));

  const spooled = tracesOf(ANN, PLUM).filter(({ place }) => !place.startsWith("nowhere"));
  await service.send(spooled.flatMap(({ spans }) => spans));
  expect(foundIn(service.data, sought)).toEqual([]);
  // A part that names nobody is stored until the part that does.
  const [root, child] = turn("shop", { user: ANN, tool: PLUM }).spans;
  for (const span of [child, root]) await service.send([span]);
  await service.store.retention.sweep();
  expect(foundIn(service.data, sought)).toEqual([]);
});

test("nor of one whom 0.1.0 stored, while the turns wait to be derived again", async () => {
  const data = temporaryFolder();
  onTestFinished(() => removeFolder(data));
  const { name, password } = unpackStore("0.1.0", data);
  const store = await openStore({ data });
  await stored(
    store,
    tracesOf(ANN, PLUM).map(({ spans }) => arrivalOf(spans)),
  );
  await store.close();
  // That version found a user only on a turn's root.
  const database = new DatabaseSync(databaseFile(data));
  expect(database.prepare("update turns set user_id = null where user_id = ?").run(ANN).changes).toBeGreaterThan(0);
  database.close();
  const service = await started({ data, background: false });
  const operator = await signIn(service.url, name, password);
  const sought = [ANN, PLUM, "customer-104"];
  expect(foundIn(data, sought)).toEqual(sought);
  for (const id of [ANN, "chat:customer-104"]) await operator.call("/v1/erasures", { type: "user", id });
  expect(foundIn(data, sought)).toEqual([]);
});

test("nor of memories that an operator erased", async () => {
  const service = await started();
  await agentOn(service.store, "shop").remember(ANN, PLUM);
  expect(foundIn(service.data, [ANN, PLUM])).toHaveLength(2);
  await service.call("/v1/agents/shop/memories/erase", { user_id: ANN });
  expect(foundIn(service.data, [ANN, PLUM])).toEqual([]);
});
