import { DatabaseSync } from "node:sqlite";
import { afterEach, beforeEach, expect, test } from "vitest";
import { openStore } from "../../src/app/index.ts";
import { databaseFile, type Engine, jobQueue, openEngine } from "../../src/storage/index.ts";
import { spanwheelJson } from "../support/cli.ts";
import { locationOf } from "../support/location.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";
import { trace } from "../support/spans.ts";
import { arrivalOf, stored } from "./contract.ts";
import { unpackStore } from "./kept-stores.ts";

const leaseMs = 1000;
let folders: string[];
let engines: Engine[];
const newFolder = () => folders[folders.push(temporaryFolder()) - 1];

/** Each call is another replica of one store. */
async function replica(kind = "work", data = folders[0]) {
  const engine = await openEngine(locationOf(data));
  engines.push(engine);
  return jobQueue(kind, engine.writer, engine.reader);
}

beforeEach(() => {
  [folders, engines] = [[temporaryFolder()], []];
});
afterEach(async () => {
  for (const engine of engines) await engine.close();
  folders.forEach(removeFolder);
});

test("jobs are claimed in the order they fell due, each once, and kinds are apart", async () => {
  const [queue, other] = [await replica(), await replica("other")];
  await queue.enqueue(["b", "a", "b"], 10);
  await queue.enqueue(["first", "a"], 5);
  await queue.enqueue(["later"], 500);
  await other.enqueue(["a"], 0);
  const claim = async () => (await queue.claim({ leaseMs, now: 20 }))?.id;
  expect([await claim(), await claim(), await claim(), await claim()]).toEqual(["first", "b", "a", undefined]);
  expect(await other.due()).toEqual([{ id: "a", holder: null, attempts: 0, due_at: 0 }]);
});

test("a claim among some ids takes the first of them that is due", async () => {
  const queue = await replica();
  await queue.enqueue(["a", "b", "c"]);
  const claim = async (among) => (await queue.claim({ leaseMs: 60_000, among }))?.id;
  const among = ["unknown", "c", "b"];
  expect([await claim(among), await claim(among), await claim(among), await claim([])]).toEqual([
    "c",
    "b",
    undefined,
    undefined,
  ]);
});

test("replicas that claim at once get every job, and none twice", async () => {
  const queues = [await replica(), await replica(), await replica()];
  const ids = Array.from({ length: 24 }, (_, n) => `job-${n}`);
  await Promise.all(queues.map((queue) => queue.enqueue(ids)));
  const claims = await Promise.all(ids.map((_, n) => queues[n % 3].claim({ leaseMs: 600_000 })));
  expect(claims.map((claim) => claim?.id).sort()).toEqual(ids.sort());
});

test("a lease that ran out holds until another claims the job", async () => {
  const queue = await replica();
  await queue.enqueue(["a"], 0);
  const first = await queue.claim({ leaseMs, now: 0 });
  expect(await queue.renew(first, 3000)).toBe(true);
  expect(await queue.claim({ leaseMs, now: 2999 })).toBeUndefined();
  const second = await queue.claim({ leaseMs: (attempts) => attempts * 100, now: 3000, holder: "second" });
  expect(second).toEqual({ id: "a", holder: "second", attempts: 2, due_at: 3200 });
  expect([await queue.renew(first, 9000), await queue.retry(first, 0)]).toEqual([false, false]);
  expect(await queue.retry(second, 5000)).toBe(true);
  expect(await queue.renew(second, 9000)).toBe(false);
  expect(await queue.get("a")).toEqual({ id: "a", holder: null, attempts: 2, due_at: 5000 });
});

test("a finished job comes back only after it is removed", async () => {
  const queue = await replica();
  await queue.enqueue(["a"]);
  const lease = await queue.claim({ leaseMs });
  await queue.finish(["a", "never queued", "a"]);
  expect([await queue.renew(lease, 0), await queue.retry(lease, 0)]).toEqual([false, false]);
  await queue.enqueue(["a", "never queued"]);
  expect(await queue.due()).toEqual([]);
  await queue.remove(["a"]);
  await queue.enqueue(["a"]);
  await queue.removeOlder(Date.now() - 60_000);
  expect(await queue.due()).toMatchObject([{ id: "a", attempts: 0 }]);
  await queue.removeOlder(Date.now() + 1);
  expect([await queue.get("a"), await queue.get("never queued")]).toEqual([undefined, undefined]);
});

test("a backup keeps jobs and their leases, and new jobs follow them", async () => {
  const queue = await replica();
  await queue.enqueue(["a", "b"], 0);
  const lease = await queue.claim({ leaseMs: 600_000 });
  const [file, data] = [`${newFolder()}/backup.db`, newFolder()];
  await spanwheelJson(["backup", file, "--data", folders[0]]);
  await spanwheelJson(["restore", file, "--data", data]);
  const restored = await replica("work", data);
  await restored.enqueue(["c"], 0);
  expect(await restored.get("a")).toEqual(lease);
  expect((await restored.due()).map(({ id }) => id)).toEqual(["b", "c"]);
});

test("erasing a trace takes the jobs that are named after its turns", async () => {
  const queue = await replica();
  const store = await openStore(locationOf(folders[0]));
  const arrivals = [trace(), trace()].map(({ agent }) => arrivalOf([agent(1, null)]));
  await stored(store, arrivals);
  const ids = arrivals.map(({ traceId }) => `${traceId}-${"1".padStart(16, "0")}`);
  await queue.enqueue(ids);
  await store.erasure.erase({ type: "trace", id: arrivals[0].traceId }, "test", { rewriteFiles: false });
  await store.close();
  expect((await queue.due()).map(({ id }) => id)).toEqual([ids[1]]);
});

test("an alert that 0.1.0 had not delivered is still due, and one that it had is not sent again", async () => {
  const [data] = folders;
  unpackStore("0.1.0", data);
  const alert = (id) => ({ id, event: "test", agent: null, text: id, details: {} });
  {
    using old = new DatabaseSync(databaseFile(data));
    const insert = old.prepare("insert into alerts values (?, ?, 1, 3, ?)");
    insert.run("waiting", JSON.stringify(alert("waiting")), 2);
    insert.run("sent", JSON.stringify(alert("sent")), null);
  }
  const { databaseUrl } = locationOf(data);
  if (databaseUrl) await spanwheelJson(["migrate", "--data", data, "--database-url", databaseUrl]);
  const store = await openStore(locationOf(data));
  await store.alerts.enqueue([alert("sent")]);
  const claimed = [await store.alerts.claim(), await store.alerts.claim()];
  await store.close();
  expect(claimed).toEqual([alert("waiting"), undefined]);
  expect(await (await replica("alert")).get("waiting")).toMatchObject({ attempts: 4 });
});
