import { zstdDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { DAY } from "../../src/lib/time.ts";
import { PolicySettings } from "../../src/model/content-policy.ts";
import { record, settle } from "../features/privacy/support.ts";
import { inputsIn, newLocation, open, relayed, rowsIn, spanCountIn, turn } from "./support.ts";

/** Every row, hidden or not, with the spans inflated. */
async function allIn(location) {
  const bodies = await rowsIn(location, "select hex(body) as body from spanwheel_bodies");
  const spans = bodies.map(({ body }) => zstdDecompressSync(Buffer.from(body, "hex")));
  return [...spans, JSON.stringify(await rowsIn(location, "select * from spanwheel_turns"))].join();
}

const REMOVALS = {
  erasure: (_engine, store, { traceId }) => store.erasure.erase({ type: "trace", id: traceId }, "test"),
  async retention({ writer }, store, { traceId }) {
    const old = { received_at: Date.now() - 9 * DAY };
    await writer.updateTable("traces").set(old).where("trace_id", "=", traceId).execute();
    await store.retention.save({ days: 7 }, "test");
    await store.retention.sweep();
  },
  async "a new policy"(_engine, store) {
    const policies = [{ ...PolicySettings.parse({ mask_personal: ["email"] }), agent: "*", services: [] }];
    await store.policies.set(policies[0], "test");
    const how = { dryRun: false, actor: "test", deriveUnread: () => settle(store) };
    await store.rescreen.apply(await store.rules.current(), how);
  },
};

test.each(Object.keys(REMOVALS))("%s leaves no row in ClickHouse, and a turn of the same block whole", async (name) => {
  const location = newLocation();
  const { engine, store } = await open(location);
  const [theirs, other] = await record(
    store,
    turn("I am annabel@example.com", { prompt: "Write to annabel@example.com. " }),
    turn("unrelated"),
  );
  expect(await inputsIn(store, { q: "annabel" })).toHaveLength(1);
  expect(await allIn(location)).toMatch(/Write to annabel/);

  await REMOVALS[name](engine, store, theirs);
  expect(await allIn(location)).not.toMatch(/annabel/);
  await settle(store);
  expect(await allIn(location)).not.toMatch(/annabel/);
  expect(await inputsIn(store, { q: "unrelated" })).toEqual(["unrelated"]);
  expect(await spanCountIn(store, other)).toBe(2);
});

test("an erasure that cannot reach ClickHouse fails, and the service finishes it later", async () => {
  const direct = newLocation();
  const { relay, location } = await relayed(direct);
  const { store } = await open(location);
  const [theirs] = await record(store, turn("annabel"));
  await inputsIn(store);
  const erase = (rewriteFiles: boolean) =>
    store.erasure.erase({ type: "trace", id: theirs.traceId }, "test", { rewriteFiles });
  await erase(false);
  relay.close();
  await expect(erase(true)).rejects.toThrow(/ClickHouse is not available/);
  expect(await allIn(direct)).toMatch(/annabel/);

  await relay.mend();
  for (const { step } of store.warehouse.jobs) await step(new AbortController().signal);
  expect(await allIn(direct)).not.toMatch(/annabel/);
});
