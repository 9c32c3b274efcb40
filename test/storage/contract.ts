// What every store must do. Each engine's test file runs this suite.
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { deriveTrace } from "../../src/analysis/index.ts";
import { RuleDefinition } from "../../src/api/rules.ts";
import type { Store } from "../../src/app/index.ts";
import { toolStatistics } from "../../src/features/statistics/index.ts";
import { hashSecret } from "../../src/lib/random-secret.ts";
import { DAY, HOUR } from "../../src/lib/time.ts";
import { encodeProtobuf } from "../../src/otlp/index.ts";
import { Indexer } from "../../src/pipeline/index.ts";
import { arrivalOf as packArrival } from "../../src/storage/index.ts";
import { makeKey } from "../support/operator.ts";
import { silentLog } from "../support/service.ts";
import { decoded, messages, OK, result, START_MS, trace } from "../support/spans.ts";
import { indexingContract } from "./indexing.ts";
import { piecesContract } from "./pieces.ts";

export type OpenEmptyStore = () => Promise<{ store: Store; engine: object; dispose(): Promise<void> }>;

export const arrivalOf = (json: object[]) => packArrival({ owner: null, spans: decoded(json) });

/** Appends, and derives all that is stale. */
export async function stored(store: Store, arrivals: ReturnType<typeof arrivalOf>[]) {
  await store.traces.append(arrivals);
  await new Indexer(store, silentLog).catchUp();
  await store.warehouse?.moveSpans(0);
}

const derivedOf = (json: object[]) =>
  deriveTrace([{ owner: null, spans: decoded(json) }], { rules: [], activations: new Map() });

function turn({
  start = 0,
  agent = "a",
  text = "hello",
  error = undefined,
  duration = 10,
  values = {},
}: Record<string, unknown> = {}) {
  const makers = trace();
  return arrivalOf([
    makers.agent(
      1,
      null,
      { "gen_ai.agent.name": agent, "gen_ai.input.messages": messages("user", text as string), ...(values as object) },
      { start },
    ),
    makers.tool(2, 1, "fetch", error ? result({ error }) : {}, { start, duration, status: OK }),
  ]);
}

export function storeContract(openEmpty: OpenEmptyStore) {
  let store: Store;
  let engine: object;
  let dispose: () => Promise<void>;
  beforeEach(async () => {
    ({ store, engine, dispose } = await openEmpty());
  });
  afterEach(() => dispose());
  const inputs = async (filter: object) =>
    (await store.turns.list(filter, { limit: 100 })).items.map(({ input }) => input);

  piecesContract(() => ({ store, engine }));

  indexingContract(() => store);

  describe("traces", () => {
    const arrived = (query = {}) =>
      store.traces.stale("arrived", { generation: 1, limit: 100, except: [], urgency: "now", ...query });

    test("spans wait for the index once they are stored, and the same arrival adds nothing", async () => {
      const { agent, tool, traceId } = trace();
      const [first, second] = [arrivalOf([tool(2, 1, "t")]), arrivalOf([agent(1, null)])];
      expect(await store.traces.lastArrival()).toBeNull();
      expect(await store.traces.append([first])).toEqual(["stored"]);
      expect(await store.traces.append([second, first])).toEqual(["stored", "stored"]);
      const size = first.body.length + second.body.length;
      expect(await arrived()).toMatchObject([{ traceId, size, newSize: size }]);
      expect(await arrived({ except: [traceId] })).toEqual([]);
      expect(await store.traces.backlog([])).toBeGreaterThanOrEqual(size);
      expect((await store.traces.read([traceId, "0".repeat(32)])).get(traceId)).toHaveLength(2);
      expect(await store.traces.lastArrival()).toBeInstanceOf(Date);
      await stored(store, []);
      expect([await arrived(), await store.traces.backlog([])]).toEqual([[], 0]);
    });

    test("spans that arrive during a derivation keep the trace stale, and an older derivation never replaces a newer", async () => {
      const { agent, tool } = trace();
      const spans = [tool(2, 1, "t"), tool(3, 1, "t"), agent(1, null)];
      await store.traces.append([arrivalOf([spans[0]]), arrivalOf([spans[1]])]);
      const older = { ...(await arrived())[0], ...derivedOf(spans.slice(0, 2)) };
      await store.traces.append([arrivalOf([spans[2]])]);
      await store.traces.replaceTurns([older], 1);
      const [newer] = await arrived();
      await store.traces.replaceTurns([{ ...newer, ...derivedOf(spans) }], 1);
      await store.traces.replaceTurns([older], 1);
      expect(await store.traces.countStale(1)).toBe(0);
      expect((await store.turns.list({}, { limit: 9 })).items).toMatchObject([{ complete: true }]);
      expect(await toolStatistics(store.stats, {})).toMatchObject([{ calls: 2 }]);
    });

    test("a trace whose root has come goes before one that still runs", async () => {
      const [running, ended] = [trace(), trace()];
      for (const span of [running.tool(2, 1, "t"), ended.agent(1, null)])
        await store.traces.append([arrivalOf([span])]);
      expect((await arrived()).map(({ traceId }) => traceId)).toEqual([ended.traceId, running.traceId]);
    });

    test("erasing some traces of a commit leaves the others whole", async () => {
      const arrivals = ["one", "two", "three", "four"].map((text) => turn({ text }));
      const ids = arrivals.map(({ traceId }) => traceId);
      await store.traces.append(arrivals);
      for (const id of [ids[0], ids[2]]) await store.erasure.erase({ type: "trace", id }, "test");
      const held = [...(await store.traces.read(ids))].map(([id, [{ spans }]]) => [id, encodeProtobuf(spans)]);
      expect(held).toEqual([1, 3].map((index) => [ids[index], arrivals[index].body]));
    });

    test("a failed append leaves nothing behind, nor any part of itself in the next", async () => {
      const [lost, bad, good] = [turn(), { ...turn(), digest: null }, turn()];
      const ends = await Promise.allSettled([store.traces.append([lost, bad]), store.traces.append([good])]);
      expect(ends.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
      expect([...(await store.traces.read([lost.traceId, good.traceId])).keys()]).toEqual([good.traceId]);
      expect(await arrived()).toMatchObject([{ traceId: good.traceId }]);
    });

    test("thousands of traces go into one commit", async () => {
      await stored(
        store,
        Array.from({ length: 2500 }, (_, start) => turn({ start })),
      );
      expect(await toolStatistics(store.stats, {})).toMatchObject([{ ok: 2500 }]);
      expect([await store.traces.countStale(1), await store.traces.countStale(2)]).toEqual([0, 2500]);
    });
  });

  describe("turns", () => {
    test.each([
      [undefined, [9, 5, 5, 5, 0], 4],
      ["oldest", [0, 5, 5, 5, 9], 0],
    ] as const)("pages in the order %s skip none, also among equal times", async (order, starts, first) => {
      const arrivals = [0, 5, 5, 5, 9].map((start) => turn({ start }));
      await stored(store, arrivals);
      const seen = [];
      let cursor: string | undefined;
      do {
        const page = await store.turns.list({}, { limit: 2, cursor, order });
        seen.push(...page.items);
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
      expect(seen.map(({ started_at }) => Date.parse(started_at) - START_MS)).toEqual(starts);
      expect(new Set(seen.map(({ id }) => id)).size).toBe(5);
      const deliveries = (await store.traces.read([seen[0].trace_id])).get(seen[0].trace_id);
      const [derived] = deriveTrace(deliveries, await store.rules.current()).turns;
      expect(seen[0]).toEqual({ ...derived, trace_id: arrivals[first].traceId, search_text: undefined });
      await expect(store.turns.list({}, { limit: 2, cursor: "x" })).rejects.toMatchObject({ kind: "invalid" });
    });

    test("filters and search", async () => {
      const first = turn({ text: "Refund the Café order", values: { "gen_ai.conversation.id": "c" } });
      await stored(store, [first, turn({ start: 5, agent: "b", text: "東京の天気", error: "quota 17 exceeded" })]);
      const [refund, weather] = [["Refund the Café order"], ["東京の天気"]];
      expect(await inputs({ trace_id: first.traceId })).toEqual(refund);
      expect(await inputs({ agent: "a", conversation_id: "c" })).toEqual(refund);
      expect(await inputs({ agent: "b", conversation_id: "c" })).toEqual([]);
      expect(await inputs({ from: new Date(START_MS + 5) })).toEqual(weather);
      expect(await inputs({ to: new Date(START_MS + 5) })).toEqual(refund);
      expect(await inputs({ tool: "fetch", tool_outcome: "ok" })).toEqual(refund);
      expect(await inputs({ tool: "fetch", error_kind: "quota … exceeded" })).toEqual(weather);
      expect(await inputs({ tool: "other" })).toEqual([]);
      expect(await inputs({ q: "ORDER, café" })).toEqual(refund);
      expect(await inputs({ q: "天気 quota" })).toEqual(weather);
      expect(await inputs({ q: 'refund" OR "quota* -- \'' })).toEqual([]);
    });
  });

  test("search finds all of a turn's text, its ids and its symbols, and nothing for punctuation", async () => {
    const { agent, tool, traceId } = trace();
    const filler = Array.from({ length: 50_000 }, (_, at) => `w${at}`).join(" ");
    const asked = (text: string) => ({ "gen_ai.input.messages": messages("user", text) });
    await stored(store, [
      turn({ text: "It costs 5 dollars" }),
      arrivalOf([
        agent(1, null, { ...asked("Pay 5 € ❤️"), "gen_ai.conversation.id": "talk-77" }),
        tool(2, 1, "read", {
          ...result({ page: `${filler} needle 🚀`, image: "QUJD+".repeat(300) }),
          "gen_ai.tool.call.id": "call_9z",
        }),
        agent(3, 2, asked("Check the warehouse")),
      ]),
    ]);
    for (const q of ["needle", "w49999", "warehouse", "talk-77", "call_9z", traceId, "5€", "🚀", "❤", "❤️"])
      expect([q, await inputs({ q })]).toEqual([q, ["Pay 5 € ❤️"]]);
    for (const q of ["£", "😀", "?!", "QUJD", `${"needle ".repeat(40)} absent`])
      expect([q, await inputs({ q })]).toEqual([q, []]);
  });

  describe("statistics", () => {
    test("count outcomes, latency and errors by agent, and leave rollouts out unless asked", async () => {
      const failures = ["job 1 lost", "job 2 lost", "denied"].map((error) => turn({ error, duration: 100 }));
      await stored(store, [
        ...failures,
        turn({ duration: 1000 }),
        turn({ agent: "b" }),
        turn({ values: { "spanwheel.kind": "rollout" } }),
      ]);
      expect(await toolStatistics(store.stats, { agent: "a" })).toEqual([
        {
          name: "fetch",
          ok: 1,
          failed: 3,
          unknown: 0,
          calls: 4,
          latency_ms: { mean: 325, p50: 100, p95: 1000 },
          errors: [
            { kind: "job … lost", count: 2 },
            { kind: "denied", count: 1 },
          ],
        },
      ]);
      expect(await toolStatistics(store.stats, { rollouts: true })).toMatchObject([{ calls: 1 }]);
      expect(await store.stats.agents()).toEqual(["a", "b"]);
    });

    test("a range of hours and whole days counts each turn once", async () => {
      await stored(
        store,
        [-HOUR, 0, DAY, DAY + HOUR, 2 * DAY, 2 * DAY + HOUR].map((start) => turn({ start })),
      );
      const range = { from: new Date(START_MS), to: new Date(START_MS + 2 * DAY + 1) };
      expect(await toolStatistics(store.stats, range)).toMatchObject([{ calls: 4 }]);
      expect((await store.stats.series(["turn"], range, DAY)).map(({ count }) => count)).toEqual([1, 2, 1]);
      expect((await store.stats.series(["turn"], range, HOUR)).map(({ start }) => start - START_MS)).toEqual([
        0,
        DAY,
        DAY + HOUR,
        2 * DAY,
      ]);
    });

    test("a replaced turn leaves no trace in statistics or search", async () => {
      const arrival = turn({ error: "secret" });
      await stored(store, [arrival]);
      await store.traces.replaceTurns([{ traceId: arrival.traceId, revision: 1, size: 0, turns: [], outline: [] }], 1);
      await stored(store, [turn({ agent: "b" })]);
      expect([
        await toolStatistics(store.stats, { agent: "a" }),
        await inputs({ q: "secret" }),
        await store.stats.agents(),
      ]).toEqual([[], [], ["b"]]);
    });
  });

  test("the generation grows when, and only when, rules or derivation change", async () => {
    const generation = async () => (await store.rules.current()).generation;
    const definition = RuleDefinition.parse({ type: "returned", tool: "t" });
    const rule = await store.rules.add(definition, "ann");
    expect(await store.rules.add(definition, "ann")).toEqual(rule);
    expect(await store.rules.current()).toMatchObject({ generation: 2, rules: [rule] });
    const remove = () => store.rules.remove(rule.id, "ann");
    expect([await remove(), await remove(), await generation()]).toEqual([true, false, 3]);
    for (const version of [2, 2, 1]) await store.rules.adoptDerivation(version);
    expect(await generation()).toBe(4);
  });

  test("keys are found by their hash, and stay on record once revoked", async () => {
    expect(await store.keys.any()).toBe(false);
    const { key, ...record } = await makeKey(store, { scopes: ["read", "ingest"], agent: "a" });
    expect([await store.keys.find(hashSecret(key)), await store.keys.find(key)]).toEqual([
      { ...record, project: "default" },
      undefined,
    ]);
    expect([await store.keys.revoke(record.id), await store.keys.revoke("none"), await store.keys.any()]).toEqual([
      true,
      false,
      true,
    ]);
    expect(await store.keys.list()).toEqual([{ ...record, revoked_at: expect.any(String) }]);
  });
}
