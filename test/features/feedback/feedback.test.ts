import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withRewards } from "../../../src/features/feedback/index.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { makeKey } from "../../support/operator.ts";
import { clientOf, removeFolder, startTestService, type TestService, temporaryFolder } from "../../support/service.ts";
import { at, record, turn } from "./turns.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

const give = (body: object) => service.call("/v1/feedback", body);
const whole = ({ id }) => service.get(`/v1/trajectories/${id}`);
const rewards = (...turns) => Promise.all(turns.map(async (one) => (await whole(one)).reward));

describe("reward", () => {
  test("comes from verification, then the user, then an outcome, in lists as on the turn", async () => {
    const [one] = await record(service, turn("order"));
    const seen = [];
    for (const said of [
      { comment: "hm" },
      { source: "outcome", name: "escalated" },
      { source: "outcome", name: "refunded", score: 0.2 },
      { score: true },
      { source: "outcome", name: "reopened", score: 0 },
      { correction: "It is 42." },
      { score: 0.6, correction: "It is 43." },
      { score: 0.1, given_at: at(0) },
      { source: "verification", name: "tests", score: false },
      { source: "verification", name: "lint", score: 0.9 },
      { source: "verification", name: "tests", score: true },
      { score: 0 },
    ]) {
      await give({ trajectory_id: one.id, ...said });
      const { reward, reward_source } = await whole(one);
      expect((await service.get("/v1/trajectories?agent=order")).items).toMatchObject([{ reward, reward_source }]);
      seen.push(`${reward} ${reward_source}`);
    }
    expect(seen).toEqual([
      ...["null null", "null null", "0.2 outcome", "1 user", "1 user", "0 user", "0.6 user", "0.6 user"],
      ...["0 verification", "0 verification", "0.9 verification", "0.9 verification"],
    ]);
    expect((await whole(one)).feedback).toHaveLength(12);
  });

  test("is found for more turns than one statement takes", async () => {
    const turns = await record(
      service,
      ...Array.from({ length: 1100 }, (_, start) => turn("many", { start, conversation: "c" })),
    );
    for (const start of [0, 1099]) await give({ agent: "many", conversation_id: "c", score: 1, given_at: at(start) });
    const { items } = await service.store.turns.list({ agent: "many" }, { limit: 2000 });
    const rewarded = (await withRewards(service.store, items)).filter(({ feedback }) => feedback.length === 1);
    expect(rewarded.map(({ id }) => id)).toEqual([turns[1099].id, turns[0].id]);
  });
});

describe("finding the turn", () => {
  test("feedback by any id waits for its spans through a restart, and outlives a rebuild", async () => {
    const data = temporaryFolder();
    const turns = [turn("a"), turn("a"), turn("a", { run: "r" }), turn("a", { conversation: "c" })];
    const targets = [
      { trajectory_id: turns[0].id },
      { trace_id: turns[1].traceId.toUpperCase() },
      { run_id: "r" },
      { conversation_id: "c", agent: "a" },
    ];
    const first = await startTestService({ data });
    for (const [index, target] of targets.entries()) {
      expect(await first.call("/v1/feedback", { ...target, score: index / 4 })).toMatchObject({ trajectory_id: null });
    }
    await first.close();
    const second = await startTestService({ data });
    const read = () => Promise.all(turns.map(async ({ id }) => (await second.get(`/v1/trajectories/${id}`)).reward));
    await record(second, ...turns);
    expect(await read()).toEqual([0, 0.25, 0.5, 0.75]);
    await second.call("/v1/rebuild", {});
    await second.settled();
    expect(await read()).toEqual([0, 0.25, 0.5, 0.75]);
    await second.close();
    removeFolder(data);
  });

  test("a conversation means its latest seen turn when the feedback was given, whenever that turn arrives", async () => {
    const made = (start, kind?, agent = "talk") => turn(agent, { conversation: "main", start, kind });
    const turns = [made(0), made(1000), made(1500, "heartbeat"), made(1600, "user", "other"), made(3000)];
    await record(service, turns[0]);
    await give({ agent: "talk", conversation_id: "main", score: 0, given_at: at(2000) });
    await give({ agent: "talk", conversation_id: "main", score: 1, given_at: at(-1) });
    await record(service, ...turns.slice(1));
    expect(await rewards(...turns)).toEqual([null, 0, null, null, null]);
  });

  test("a trace with several turns gives it to one, even when the clocks disagree", async () => {
    const first = turn("shared");
    const second = turn("shared", { traceId: first.traceId, span: 5, start: 1000 });
    await record(service, first, second);
    await give({ trace_id: first.traceId, score: 1 });
    await give({ trace_id: first.traceId, score: 0.5, given_at: at(-5000) });
    expect(await rewards(first, second)).toEqual([0.5, 1]);
  });
});

test("an idempotency id counts once, for one agent, and cannot be reused for other feedback", async () => {
  const [one] = await record(service, turn("once"));
  const body = { agent: "once", trajectory_id: one.id, score: 1, idempotency_id: "k" };
  const statuses = async (...bodies) =>
    (await Promise.all(bodies.map((sent) => service.post("/v1/feedback", sent)))).map(({ status }) => status).sort();
  expect(await statuses(body, body, body)).toEqual([200, 200, 201]);
  expect(await statuses({ ...body, score: 0 }, { ...body, agent: "twice" })).toEqual([201, 409]);
  expect((await whole(one)).feedback).toMatchObject([{ score: 1 }]);
});

test.each([
  [{ run_id: undefined }, /exactly one of/],
  [{ conversation_id: "c" }, /exactly one of/],
  [{ run_id: undefined, conversation_id: "c" }, /name the agent/],
  [{ run_id: undefined, trajectory_id: "abc" }, /32 hex digits/],
  [{ score: 5 }, /from 0 to 1/],
  [{ score: "1" }, /from 0 to 1/],
  [{ score: null, comment: " " }, /give a score/],
  [{ score: null, source: "verification", comment: "ran" }, /needs a score/],
  [{ source: "judge" }, /source/],
  [{ dimensions: { solved: 1 } }, /dimensions/],
  [{ comment: "x".repeat(16_001) }, /16000/],
  [{ given_at: "2999-01-01T00:00:00Z" }, /future/],
])("bad feedback %# is refused with its cause", async (change, cause) => {
  const response = await service.post("/v1/feedback", { run_id: "r", score: 1, ...change });
  expect([response.status, (await response.json()).message]).toEqual([400, expect.stringMatching(cause)]);
});

test("a bound key reaches only its own agent's turns and feedback", async () => {
  const own = await startTestService();
  const [theirs, mine] = await record(own, turn("theirs", { run: "r", conversation: "c" }), turn("mine"));
  const hidden = await own.call("/v1/feedback", { trajectory_id: theirs.id, comment: "private" });
  const shown = await own.call("/v1/feedback", { trajectory_id: mine.id, comment: "for mine" });
  const keyed = async (scopes, agent?) => clientOf(own.url, (await makeKey(own.store, { scopes, agent })).key);
  const [bound, reader] = [await keyed(["agent", "read", "manage"], "mine"), await keyed(["read"])];
  for (const target of [
    { trajectory_id: theirs.id },
    { trace_id: theirs.traceId },
    { run_id: "r" },
    { conversation_id: "c" },
  ]) {
    expect(await bound.call("/v1/feedback", { ...target, score: 0 })).toMatchObject({
      agent: "mine",
      trajectory_id: null,
    });
  }
  expect((await bound.post("/v1/feedback", { agent: "theirs", run_id: "r", score: 0 })).status).toBe(403);
  expect((await reader.post("/v1/feedback", { run_id: "r", score: 0 })).status).toBe(403);
  expect((await bound.request(`/v1/feedback/${hidden.id}`, { method: "DELETE" })).status).toBe(404);
  expect(await reader.get(`/v1/trajectories/${theirs.id}`)).toMatchObject({
    reward: null,
    feedback: [{ id: hidden.id }],
  });

  const page = await bound.get("/v1/feedback?limit=4");
  expect(await bound.get(`/v1/feedback?cursor=${page.next_cursor}`)).toEqual({ items: [shown], next_cursor: null });
  expect((await bound.request(`/v1/feedback/${page.items[0].id}`, { method: "DELETE" })).status).toBe(204);
  expect((await bound.get("/v1/feedback")).items).toHaveLength(4);
  await own.close();
});

test("the command gives feedback, and the turn shows it as text", async () => {
  const [one] = await record(service, turn("cli", { conversation: "c" }));
  const data = ["--data", service.data];
  const said = ["--score", "0.25", "--correction", "Say \u001b[31m42"];
  const given = await spanwheelJson(["feedback", "--agent", "cli", "--conversation", "c", ...said, ...data]);
  expect(given).toMatchObject({ trajectory_id: one.id, source: "user", score: 0.25 });
  const { stdout } = await spanwheel(["trajectories", "show", one.id, ...data]);
  expect(stdout).toContain("reward: 0.25 (user)\n  user: 0.25\n  correction: Say ␛[31m42");
});
