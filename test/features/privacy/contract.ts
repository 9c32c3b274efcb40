// What every store must do to drop, expire and erase data. Each engine's test file runs this suite.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import type { Store } from "../../../src/app/index.ts";
import { HISTORY, openCycle } from "../../../src/features/loop/index.ts";
import { mineTasks, taskSplits } from "../../../src/features/tasks/index.ts";
import { DAY, HOUR } from "../../../src/lib/time.ts";
import { PolicySettings } from "../../../src/model/content-policy.ts";
import { encodeProtobuf } from "../../../src/otlp/index.ts";
import type { OpenEmptyStore } from "../../storage/contract.ts";
import { messages, trace } from "../../support/spans.ts";
import { at, turn } from "../feedback/turns.ts";
import { agentOn } from "../memory/support.ts";
import { erase, ingest, record, settle } from "./support.ts";

const NOTHING = { traces: 0, turns: 0, other_turns: 0, feedback: 0, memories: 0, lessons: 0, tasks: 0, rollouts: 0 };

export function privacyContract(openEmpty: OpenEmptyStore) {
  let store: Store;
  let dispose: () => Promise<void>;
  beforeEach(async () => {
    ({ store, dispose } = await openEmpty());
  });
  afterEach(() => {
    vi.useRealTimers();
    return dispose();
  });

  const inputs = async (filter = {}) =>
    (await store.turns.list(filter, { limit: 1000 })).items.map(({ input }) => input).sort();
  const stored = async (traceId: string) =>
    encodeProtobuf(((await store.traces.read([traceId])).get(traceId) ?? []).flatMap(({ spans }) => spans)).toString();
  const comments = async () =>
    (await store.feedback.list({}, { limit: 100 })).items.map(({ comment }) => comment).sort();
  const comment = (text: string, type: string, id: string, fields = {}) =>
    store.feedback.add({
      id: text,
      agent: "a",
      target: { type, id },
      source: "user",
      score: 0,
      comment: text,
      correction: null,
      name: null,
      dimensions: null,
      given_at: at(1000),
      given_by: "test",
      ...fields,
    } as never);
  const statistics = async () => {
    const metrics = ["turn", "turn_latency", "tokens", "tool", "tool_latency", "tool_error"] as const;
    const series = await Promise.all([HOUR, DAY].map((grain) => store.stats.series([...metrics], {}, grain)));
    return [...series.flat(), await store.stats.agents(), await store.outlines.services(null, 100)]
      .map((row) => JSON.stringify(row))
      .sort();
  };

  describe("content policies", () => {
    const set = (agent: string, settings: object) =>
      store.policies.set({ agent, ...PolicySettings.parse(settings) }, "cli:test");
    const KEY = `sk-${"a1".repeat(15)}`;

    test("apply to one agent from the next request on, until they are removed", async () => {
      await record(store, turn("a", { input: "before" }));
      await set("a", { content: "drop" });
      const [during] = await record(
        store,
        turn("a", { input: "plum", tool: { error: "plum" } }),
        turn("b", { input: "other" }),
      );
      expect(await store.policies.remove("a", "cli:test")).toBe(true);
      await record(store, turn("a", { input: "after" }));
      expect(await inputs()).toEqual(["after", "before", null, "other"]);
      expect(await stored(during.traceId)).not.toContain("plum");
      expect(await store.stats.totals(["tool"], {})).toMatchObject([{ name: "lookup", label: "failed", count: 1 }]);
      expect((await store.audit.list({ limit: 9 })).map(({ action }) => action)).toEqual([
        "content.remove",
        "content.set",
      ]);
    });

    test("the policy of every agent gives way to an agent's own, and a bound key decides whose spans are", async () => {
      await set("*", { content: "drop" });
      await set("b", { mask_secrets: true });
      await record(store, turn("a", { input: "plum" }), turn("b", { input: `use ${KEY}` }));
      const { agent } = trace();
      await ingest(
        store,
        [agent(1, null, { "gen_ai.agent.name": "b", "gen_ai.input.messages": messages("user", "plum") })],
        { owner: "c" },
      );
      await settle(store);
      expect(await inputs()).toEqual([null, null, "use [masked]"]);
    });
  });

  describe("erasure", () => {
    test("of a trace leaves lists, search and statistics as if it had never come", async () => {
      await record(store, turn("a", { input: "keep this", tool: { ok: true } }));
      const before = await statistics();
      const gone = turn("b", { input: "plum this", tool: { error: "no plum" }, start: 5 * HOUR });
      await ingest(store, gone.spans, { resource: { "service.name": "orchard" } });
      await settle(store);
      await comment("on the turn", "trajectory_id", gone.id, { agent: null });
      await comment("on a turn that never came", "trajectory_id", `${gone.traceId}-${"f".repeat(16)}`);
      expect(await statistics()).not.toEqual(before);

      expect(await erase(store, { type: "trace", id: gone.traceId.toUpperCase() })).toMatchObject({
        ...NOTHING,
        traces: 1,
        turns: 1,
        feedback: 2,
      });
      expect(await statistics()).toEqual(before);
      expect([await stored(gone.traceId), await comments()]).toEqual(["", []]);
      // The next turn may be given the erased one's key.
      await record(store, turn("a", { input: "later" }));
      expect([await inputs({ q: "plum" }), await inputs({ q: "this" })]).toEqual([[], ["keep this"]]);
      expect(await erase(store, { type: "trace", id: gone.traceId })).toMatchObject(NOTHING);
    });

    test("of a turn's trace does not pass its conversation's feedback to the turn before", async () => {
      const [, second] = await record(
        store,
        turn("a", { conversation: "c" }),
        turn("a", { conversation: "c", start: 500 }),
      );
      await comment("about the first", "conversation_id", "c", { given_at: at(100) });
      await comment("about the second", "conversation_id", "c");
      await erase(store, { type: "trace", id: second.traceId });
      expect(await comments()).toEqual(["about the first"]);
    });

    test("of a conversation can be confined to an agent", async () => {
      await record(
        store,
        turn("a", { conversation: "c", input: "a" }),
        turn("b", { conversation: "c", input: "b" }),
        turn("a", { conversation: "d", input: "d" }),
      );
      await comment("too early for any turn", "conversation_id", "c", { given_at: at(-5) });
      await comment("for the other agent", "conversation_id", "c", { agent: "b" });
      await erase(store, { type: "conversation", id: "c", agent: "a" });
      expect([await inputs(), await comments()]).toEqual([["b", "d"], ["for the other agent"]]);
      await erase(store, { type: "conversation", id: "c" });
      expect([await inputs(), await comments()]).toEqual([["d"], []]);
    });

    test("of a user takes the unattributed turns of their conversations, and says what shared their traces", async () => {
      const own = turn("a", { user: "ann", conversation: "group", input: "ann", run: "r1" });
      await record(
        store,
        own,
        turn("a", { conversation: "group", kind: "subagent", input: "for ann" }),
        turn("a", { user: "bob", conversation: "group", input: "bob" }),
        turn("b", { conversation: "group", input: "another agent" }),
        turn("a", { user: "cy", traceId: own.traceId, span: 9, input: "same trace" }),
      );
      await comment("on the run", "run_id", "r1");
      const expected = { ...NOTHING, traces: 2, turns: 2, other_turns: 1, feedback: 1 };
      expect(await erase(store, { type: "user", id: "ann" }, true)).toMatchObject(expected);
      expect([(await inputs()).length, await comments(), await store.audit.list({ limit: 9 })]).toEqual([
        5,
        ["on the run"],
        [],
      ]);
      expect(await erase(store, { type: "user", id: "ann" })).toMatchObject(expected);
      expect([await inputs(), await comments()]).toEqual([["another agent", "bob"], []]);
      const [entry] = await store.audit.list({ limit: 9 });
      expect(entry).toMatchObject({ action: "erase.user", details: expected });
      expect(JSON.stringify(entry)).not.toContain("ann");
    });

    test("finds a user who is named only by a span that has just arrived, and one with a very long id", async () => {
      const user = "u".repeat(1000);
      const { spans, traceId } = turn("a", { user, tool: "plum" });
      for (const span of spans.toReversed()) await ingest(store, [span]);
      await erase(store, { type: "user", id: user });
      await settle(store);
      expect([await stored(traceId), await inputs()]).toEqual(["", []]);
    });

    test("of a sender on one channel takes their memories and lessons, and names a lesson that is served", async () => {
      const a = agentOn(store, "a");
      const from = (channel: string) =>
        turn("a", { user: "42", input: channel, values: { "spanwheel.channel": channel } });
      const correct = (correction: string) => a.correct(correction, { conversation_id: "c", user_id: "telegram:42" });
      await a.configure();
      await record(store, from("telegram"), from("sms"));
      const served = await correct("Greet people by their first name");
      await a.release();
      await correct("Refunds need a manager");
      for (const user of ["telegram:42", "sms:42"]) await a.remember(user, "Owns a cat");
      const users = async () => (await store.memories.users("a", 9)).map(({ user_id }) => user_id).sort();

      const expected = { traces: 1, memories: 1, lessons: 1, served_lessons: [served.lesson_id] };
      expect(await erase(store, { type: "user", id: "telegram:42" }, true)).toMatchObject(expected);
      expect(await users()).toEqual(["sms:42", "telegram:42"]);
      expect(await erase(store, { type: "user", id: "telegram:42" })).toMatchObject(expected);
      expect([await inputs(), await users(), (await a.lessons()).length]).toEqual([["sms"], ["sms:42"], 1]);
      expect(await comments()).toEqual([]);
    });

    test("of a trace takes the memories that were made in its run", async () => {
      const [{ traceId }] = await record(store, turn("a", { run: "r1" }));
      for (const [agent, run_id] of [
        ["a", "r1"],
        ["a", "r2"],
        ["b", "r1"],
      ]) {
        await agentOn(store, agent).configure();
        await agentOn(store, agent).remember("sms:1", `${agent} ${run_id}`, { run_id });
      }
      await erase(store, { type: "trace", id: traceId });
      expect(
        (await store.memories.list({ agents: ["a", "b"] }, { limit: 9 })).items.map(({ content }) => content),
      ).toEqual(["b r1", "a r2"]);
    });

    test("takes more traces than one commit holds", async () => {
      await record(
        store,
        ...Array.from({ length: 450 }, (_, index) => turn("a", { user: index === 7 ? "bob" : "ann" })),
      );
      expect(await erase(store, { type: "user", id: "ann" })).toMatchObject({ traces: 449 });
      expect(await store.stats.totals(["turn"], {})).toMatchObject([{ count: 1 }]);
    });

    test("takes mined tasks, their rollouts and their copies in cycles, and cancels a cycle that uses one", async () => {
      await record(store, turn("a", { user: "ann", input: "plum?" }), turn("a", { user: "bob", input: "pear?" }));
      await mineTasks(store, "a");
      await record(store, ...["plum?", "pear?"].map((input) => turn("a", { kind: "rollout", input })));
      const splits = await taskSplits(store, "a");
      const tasks = Object.values(splits).flat();
      const runs = tasks.map((task) => ({ task, task_id: task.id, run: { output: `about ${task.input}` } }));
      const open = () => openCycle(store, "a", { splits } as never, "cli:test");
      const ended = await open();
      const arm = { tasks, cells: runs };
      await store.cycles.end(
        ended.id,
        { status: "measured" } as never,
        { arms: { baseline: arm, candidate: arm } } as never,
      );
      const running = await open();
      await store.cycles.storage("cycle", running.id).set("run", runs);
      await store.cycles
        .storage("agent", "a")
        .set(HISTORY, { cycles: 1, rejected: [], failures: ["plum?"], anchors: runs });

      expect(await erase(store, { type: "user", id: "ann" })).toMatchObject({ traces: 1, tasks: 1, rollouts: 1 });
      const left = await Promise.all([
        store.tasks.list("a"),
        inputs({ kind: "rollout" }),
        store.cycles.plan(ended.id),
        store.cycles.arms(ended.id),
        store.cycles.plan(running.id),
        store.cycles.storage("agent", "a").get(HISTORY),
      ]);
      for (const held of left)
        expect(JSON.stringify(held).match(/plum|pear/g)).toSatisfy(
          (words) => words.includes("pear") && !words.includes("plum"),
        );
      expect(await store.cycles.storage("cycle", running.id).get("run")).toBeUndefined();
      expect((await store.cycles.list("a", 9)).map(({ ending }) => ending.status)).toEqual(["cancelled", "measured"]);
      expect(await store.tasks.removed("a")).toEqual(new Set());
    });
  });

  describe("retention", () => {
    const NOON = Date.UTC(2030, 5, 10, 12);
    const setDay = (day: number) => vi.useFakeTimers({ toFake: ["Date"], now: NOON + day * DAY });

    test("counts from a trace's last span, and spares tasks until their user is erased", async () => {
      setDay(0);
      const [old, continued] = await record(
        store,
        turn("a", { input: "old", user: "ann", tool: { error: "x" } }),
        turn("a", { input: "continued" }),
      );
      await mineTasks(store, "a");
      await comment("on old", "trace_id", old.traceId);
      await comment("on continued", "trace_id", continued.traceId);
      await comment("never reached a turn", "run_id", "lost");
      setDay(5);
      await ingest(store, [trace(continued.traceId).span(5, 1, "late")]);
      setDay(9);
      expect(await store.retention.sweep()).toBe(0);
      expect(await store.retention.view({ days: 9 })).toEqual({ days: 9, expired_traces: 0 });
      expect(await store.retention.view({ days: 8 })).toEqual({ days: 8, expired_traces: 1 });

      await store.retention.save({ days: 8 }, "cli:test");
      expect((await Promise.all([store.retention.sweep(), store.retention.sweep()])).sort()).toEqual([0, 1]);
      expect([await inputs(), await comments(), await stored(old.traceId)]).toEqual([
        ["continued"],
        ["on continued"],
        "",
      ]);
      expect(await store.stats.totals(["turn", "tool", "tool_error"], {})).toMatchObject([
        { metric: "turn", count: 1 },
      ]);
      expect(await store.tasks.list("a")).toHaveLength(2);
      expect(await erase(store, { type: "user", id: "ann" })).toMatchObject({ ...NOTHING, tasks: 1 });
    });
  });
}
