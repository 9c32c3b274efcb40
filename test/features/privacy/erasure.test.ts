import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { DAY } from "../../../src/lib/time.ts";
import { spanwheel } from "../../support/cli.ts";
import { makeKey } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { otlpJson, START_MS, trace } from "../../support/spans.ts";
import { record, turn } from "../feedback/turns.ts";
import { agentOn } from "../memory/support.ts";
import { liveThrough, toldByApi, tracesOf } from "./people.ts";

let service: TestService;
beforeEach(async () => {
  service = await startTestService();
});
afterEach(() => service.close());

const erase = (id: string, more = {}) => service.call("/v1/erasures", { type: "user", id, ...more });
const isStored = async ({ traceId }) => (await service.request(`/v1/traces/${traceId}`)).ok;
const inputs = async (query = "") => (await service.trajectories(query)).map(({ input }) => input).sort();
const on = (channel: string | undefined, more = {}) =>
  turn("a", { user: "42", input: channel ?? "web", values: { "spanwheel.channel": channel }, ...more });
const now = () => ({ start: Date.now() - START_MS });

describe("erasing a user", () => {
  test("takes every trace that names them, on any span and under any key", async () => {
    const [theirs, others] = [tracesOf(42, "plum"), tracesOf("142", "pear")];
    await service.send([...theirs, ...others].flatMap(({ spans }) => spans));
    expect(await erase("42")).toMatchObject({ traces: theirs.length });
    for (const made of [...theirs, ...others]) expect(await isStored(made), made.place).toBe(others.includes(made));
  });

  test("leaves nothing of them in the API, and all of someone else", async () => {
    const [theirs, others] = [await liveThrough(service, "u-ann", "plum"), await liveThrough(service, "u-bob", "pear")];
    const all = [...theirs, ...others];
    const before = await toldByApi(service, all);
    await erase("u-ann");
    const after = await toldByApi(service, all);
    expect(after.match(/.{0,80}(plum|u-ann).{0,20}/g)).toBeNull();
    expect(after.match(/pear/g)).toHaveLength(before.match(/pear/g).length);
  });

  test("under one agent takes its rootless turns and shared memories, and no other agent's turns", async () => {
    await liveThrough(service, "u-ann", "plum");
    await erase("u-ann", { agent: "shop" });
    expect((await service.trajectories()).map(({ agent }) => agent)).toEqual(["bank", "bank"]);
    expect(await service.call("/v1/memories/list", { agent: "shop", user_id: "u-ann" })).toEqual({ items: [] });
  });

  test("takes their comment on someone else's turn, and leaves that turn", async () => {
    await record(service, turn("a", { user: "bob", conversation: "group", input: "bob's" }));
    for (const user_id of ["ann", "cy"])
      await service.call("/v1/ratings", { agent: "a", conversation_id: "group", user_id, comment: user_id });
    await erase("ann");
    expect([await inputs(), (await service.get("/v1/feedback")).items]).toMatchObject([["bob's"], [{ comment: "cy" }]]);
  });

  test("from the memories page reaches the whole namespace", async () => {
    for (const agent of ["a", "b"]) {
      await agentOn(service.store, agent).configure({ namespace: "both" });
      await agentOn(service.store, agent).remember("sms:1", `Told ${agent}`);
    }
    expect(await service.call("/v1/agents/a/memories/erase", { user_id: "sms:1" })).toEqual({ erased: 2 });
  });
});

describe("an id that several people have", () => {
  test("is refused, naming the choices, each of which erases one of them", async () => {
    await record(service, on("telegram"), on("discord"), on(undefined));
    await agentOn(service.store, "a").remember("sms:42", "Owns a cat");
    const refused = await service.post("/v1/erasures", { type: "user", id: "42" });
    expect([refused.status, (await refused.json()).message]).toEqual([
      409,
      expect.stringContaining("discord:42, sms:42, telegram:42, :42 (no channel)"),
    ]);
    const command = await spanwheel(["erase", "user", "42", "--yes", "--data", service.data]);
    expect(command).toMatchObject({ code: 1, stderr: expect.stringContaining("telegram:42") });
    expect([await inputs("user_id=42"), await inputs("user_id=discord:42")]).toEqual([
      ["discord", "telegram", "web"],
      ["discord"],
    ]);

    expect(await erase("telegram:42")).toMatchObject({ traces: 1, memories: 0 });
    expect(await inputs()).toEqual(["discord", "web"]);
    expect(await erase(":42")).toMatchObject({ traces: 1, memories: 0 });
    expect(await inputs()).toEqual(["discord"]);
    await service.send(on("discord").spans);
    expect(await inputs()).toHaveLength(2);
  });

  test("is not one whose other traces merely lack the channel", async () => {
    const { span, traceId } = trace();
    await record(service, on("telegram"), on(undefined, { kind: "subagent" }));
    await service.send([span(1, null, "GET /", { "user.id": "42" })]);
    for (const id of ["42", "telegram:42"]) expect(await erase(id, { dry_run: true })).toMatchObject({ traces: 3 });
    expect(await erase("discord:42")).toMatchObject({ traces: 0 });
    expect(await isStored({ traceId })).toBe(true);
  });
});

describe("what was erased stays erased", () => {
  test("when a turn is delivered again, beside others that are stored", async () => {
    const [gone] = await record(service, turn("a", { input: "gone", tool: "plum" }));
    await erase(gone.traceId, { type: "trace" });
    const answer = await service.send([...gone.spans.slice(1), ...turn("a", { input: "new" }).spans]);
    expect(answer.partialSuccess.errorMessage).toContain("erased");
    await service.send(gone.spans);
    expect([await isStored(gone), await inputs()]).toEqual([false, ["new"]]);
    const late = await service.post("/v1/feedback", { trajectory_id: gone.id, comment: "plum" });
    expect([late.status, (await service.get("/v1/feedback")).items]).toEqual([404, []]);
  });

  test("when it is imported again", async () => {
    const [gone, kept] = await record(service, turn("a", { user: "ann" }), turn("a", { input: "kept" }));
    await erase("ann");
    const file = join(service.data, "old.json");
    writeFileSync(file, JSON.stringify(otlpJson([...gone.spans, ...kept.spans])));
    const { stdout, stderr } = await spanwheel(["import", file, "--data", service.data]);
    expect([stdout + stderr, await inputs()]).toEqual([expect.stringContaining("erased"), ["kept"]]);
  });

  test("when a spool brings older turns that were never seen, in any order, and the user may come back", async () => {
    await record(service, turn("shop", { user: "42", conversation: "talk-plum" }));
    await erase("42");
    const spooled = tracesOf("42", "plum").filter(({ place }) => !place.startsWith("nowhere"));
    const helper = turn("shop", { kind: "subagent", conversation: "talk-plum" });
    for (const span of [...spooled, helper].flatMap(({ spans }) => spans).toReversed()) await service.send([span]);
    await service.settled();
    for (const made of [...spooled, helper]) expect(await isStored(made), made.place).toBe(false);

    await record(service, turn("shop", { user: "42", conversation: "talk-plum", input: "back", ...now() }));
    expect(await inputs()).toEqual(["back"]);
  });

  test("when the sender and the channel come in different requests", async () => {
    await erase("telegram:42");
    const { agent, model, traceId } = trace();
    await service.send([model(2, 1, { "user.id": "42" })]);
    await service.send([agent(1, null, { "spanwheel.channel": "telegram" })]);
    await service.settled();
    expect(await isStored({ traceId })).toBe(false);
  });

  test("for a conversation, under the agent that was named", async () => {
    await erase("c", { type: "conversation", agent: "a" });
    const [a, b] = ["a", "b"].map((agent) => turn(agent, { conversation: "c", input: `old ${agent}` }));
    await record(service, a, b, turn("a", { conversation: "c", input: "new a", ...now() }));
    expect(await inputs()).toEqual(["new a", "old b"]);
  });

  test("without letting an agent's key remove another agent's trace", async () => {
    await erase("ann");
    const [kept] = await record(service, turn("a", { input: "kept" }));
    const { key } = await makeKey(service.store, { scopes: ["ingest"], agent: "b" });
    await clientOf(service.url, key).send(turn("b", { traceId: kept.traceId, span: 7, user: "ann" }).spans);
    await service.settled();
    expect((await service.store.turns.list({}, { limit: 9 })).items).toMatchObject([{ input: "kept" }]);
  });
});

test("recalls and feedback without a turn expire, though no trace does", async () => {
  const [a, old] = [agentOn(service.store, "a"), Date.now() - 40 * DAY];
  await a.recall("old", { at: old, user_id: "old" });
  await a.recall("new", { user_id: "new" });
  await a.feedback({ run_id: "lost", comment: "old", given_at: new Date(old).toISOString() });
  await a.feedback({ run_id: "lost", comment: "new" });
  await service.store.retention.save({ days: 30 }, "test");
  await service.store.retention.sweep();
  expect([await service.get("/v1/agents/a/recalls"), await service.get("/v1/feedback")]).toMatchObject([
    { items: [{ user_id: "new" }] },
    { items: [{ comment: "new" }] },
  ]);
});
