// No commit spans both databases, so each step between them may fail, be repeated or come late.
import { text } from "node:stream/consumers";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { startService } from "../../src/app/index.ts";
import { Batch, Indexer } from "../../src/pipeline/index.ts";
import { ingest, record } from "../features/privacy/support.ts";
import { clientOf, silentLog } from "../support/service.ts";
import { OK } from "../support/spans.ts";
import { bytesInPostgres, inputsIn, newLocation, open, relayed, rowsIn, spanCountIn, turn } from "./support.ts";

const index = (store) => new Indexer(store, silentLog).catchUp();
/** Under a filter, so that ClickHouse counts them. */
const callsIn = async (store) => (await store.stats.totals(["tool"], { tool: "fetch" }))[0]?.count ?? 0;

/** Makes PostgreSQL fail just after ClickHouse has taken something, as a crash there would. */
async function failing({ writer }, change: string, table: string) {
  await sql.raw(`create trigger fail before ${change} on ${table} execute function refuse_change()`).execute(writer);
  return () => sql.raw(`drop trigger fail on ${table}`).execute(writer);
}

test("turns that ClickHouse took twice are listed and counted once", async () => {
  const location = newLocation();
  const { engine, store } = await open(location);
  await record(store, turn("one"), turn("two"));
  const mend = await failing(engine, "delete", "turn_outbox");
  await expect(inputsIn(store)).rejects.toThrow(/turn_outbox/);
  await mend();

  expect(await inputsIn(store)).toEqual(["one", "two"]);
  expect(await callsIn(store)).toBe(2);
  expect(await rowsIn(location, "select id from spanwheel_turns where id != ''")).toHaveLength(4);
  await engine.wipe();
  expect(await rowsIn(location, "select id from spanwheel_turns where id != ''")).toHaveLength(2);
  expect(await inputsIn(store)).toEqual(["one", "two"]);
});

test("an insert that lands after its turn was erased shows nothing, and is deleted again", async () => {
  const direct = newLocation();
  const { relay, location } = await relayed(direct);
  const { engine, store } = await open(location);
  const [gone] = await record(store, turn("gone"), turn("kept"));
  let late = { path: "", body: "" };
  relay.fault = async (response) => {
    late = { path: response.req.url, body: await text(response.req) };
    response.destroy();
  };
  await expect(inputsIn(store)).rejects.toThrow(/ClickHouse is not available/);
  await relay.mend();
  await store.erasure.erase({ type: "trace", id: gone.traceId }, "test");

  await fetch(relay.url + late.path, { method: "POST", body: late.body });
  const copies = () => rowsIn(direct, "select id from spanwheel_turns where detail like '%gone%'");
  expect(await copies()).toHaveLength(1);
  expect(await inputsIn(store)).toEqual(["kept"]);
  await engine.wipe();
  expect(await copies()).toEqual([]);
});

test("spans stay readable through a move that is cut short, and leave PostgreSQL with the next", async () => {
  const { engine, store } = await open(newLocation());
  const sent = turn("hello", { prompt: "Be brief. " });
  await ingest(store, sent.spans);
  await store.warehouse.moveSpans(0);
  const underived = await bytesInPostgres(engine);
  await index(store);
  await store.warehouse.moveSpans(60_000);
  const mend = await failing(engine, "update", "span_blocks");
  await expect(store.warehouse.moveSpans(0)).rejects.toThrow(/span_blocks/);
  expect(underived).toBeGreaterThan(0);
  expect(await bytesInPostgres(engine)).toBe(underived);
  const before = await store.traces.readPacked([sent]);

  await mend();
  await store.warehouse.moveSpans(0);
  expect(await bytesInPostgres(engine)).toBe(0);
  expect(await store.traces.readPacked([sent])).toEqual(before);
});

test("two replicas that index, ship, move and erase at once agree with the running sums", async () => {
  const location = newLocation();
  const replicas = await Promise.all([open(location), open(location)]);
  await Promise.all(
    replicas.map(async ({ store }) => {
      for (let round = 0; round < 3; round++) {
        const [kept, gone] = await record(
          store,
          turn("kept", { prompt: "Same. " }),
          turn("gone", { prompt: "Same. " }),
        );
        await Promise.all([
          record(store, { spans: [...kept.spans, kept.tool(3, 1, "fetch", {}, { status: OK })] }),
          store.erasure.erase({ type: "trace", id: gone.traceId }, "test"),
          inputsIn(store),
        ]);
        expect(await spanCountIn(store, kept)).toBe(5);
      }
    }),
  );
  for (const { store } of replicas) {
    expect(await inputsIn(store)).toEqual(Array(6).fill("kept"));
    expect(await callsIn(store)).toBe(12);
    expect(await store.stats.totals(["tool"], {})).toMatchObject([{ count: 12 }]);
  }
});

test("while ClickHouse is away a replica starts, takes and indexes spans, and answers lists with 503", async () => {
  const direct = newLocation();
  const [old] = await record((await open(direct)).store, turn("old", { prompt: "Be brief. " }));
  const { relay, location } = await relayed(direct);
  relay.close();
  const { store } = await open(location);
  const service = await startService(store, { host: "127.0.0.1", port: 0 }, silentLog);
  onTestFinished(service.close);
  const api = clientOf(service.url);

  // A late span needs its trace from ClickHouse, and the new turn repeats a prompt that has moved there.
  await api.send([old.tool(3, 1, "fetch", {}, { status: OK }), ...turn("new", { prompt: "Be brief. " }).spans]);
  await expect.poll(async () => (await store.stats.totals(["turn"], {}))[0].count).toBe(2);
  for (const path of ["/v1/trajectories", "/v1/stats/tools?outcome=ok", `/v1/traces/${old.traceId}`]) {
    const answer = await api.request(path);
    expect([answer.status, await answer.text()]).toEqual([503, expect.stringContaining("ClickHouse is not available")]);
  }
  expect((await api.request("/readyz")).status).toBe(200);

  await relay.mend();
  await expect.poll(() => rowsIn(direct, "select id from spanwheel_turns where id != '' group by id")).toHaveLength(2);
  await expect.poll(async () => (await api.get("/v1/stats/tools?tool=fetch")).items).toMatchObject([{ calls: 3 }]);
});

test("text that follows a burst of turns loses none of them, wherever a shipment ends", async () => {
  const { store } = await open(newLocation());
  const sent = 2131;
  await ingest(store, Array.from({ length: sent }, () => turn("hello").spans).flat());
  const ruleSet = await store.rules.current();
  const stale = await store.traces.stale("arrived", { ...ruleSet, limit: sent, except: [], urgency: "all" });
  await new Batch(store.traces, ruleSet, silentLog).replace(stale, "without text");
  await index(store);
  expect(await store.stats.totals(["turn"], { q: "hello" })).toMatchObject([{ count: sent }]);
});
