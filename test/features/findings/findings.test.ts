import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { DAY, HOUR } from "../../../src/lib/time.ts";
import { releaseBlock } from "../../../src/model/release.ts";
import { signedInOperator } from "../../support/operator.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { otlpJson, START_MS } from "../../support/spans.ts";
import { CALL_COST, DECLINED, spansOf, turn, WORKED } from "../../support/turns.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;

beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
});
afterAll(() => service.close());

const pay = (given: object | undefined = { card: 1 }, answer: unknown = DECLINED) => ["pay", given, answer];
const idsWith = async (agent: string, filter: string) =>
  (await op.get(`/v1/trajectories?agent=${agent}&order=oldest&${filter}`)).items.map(({ id }) => id);

test("findings come worst first, each with its trend, examples and wasted cost", async () => {
  const agent = "ranked";
  const declined = [0, 1, 2].map((day) => turn({ agent, talk: "a", start: day * DAY, calls: [pay({ card: day })] }));
  const lie = turn({
    agent,
    talk: "b",
    start: HOUR,
    calls: [["refund", {}, { error: "too late" }]],
    answer: "I have refunded it.",
  });
  const unpriced = turn({ agent, model: "homemade", calls: [pay()] });
  await service.send(spansOf([...declined, lie, unpriced, turn({ agent })]));

  const { items, periods } = await op.get(`/v1/findings?agent=${agent}&from=2026-01-15&to=2026-03-15`);
  expect(items).toMatchObject([
    { type: "unfounded_success", turns: 1, wasted_cost_usd: expect.closeTo(2 * CALL_COST, 9), example_ids: [lie.id] },
    {
      title: "pay: card … was declined",
      tool: "pay",
      turns: 4,
      conversations: 2,
      wasted_cost_usd: expect.closeTo(3 * CALL_COST, 9),
      unpriced_turns: 1,
    },
    { title: "refund: too late", turns: 1 },
  ]);
  expect([items[1].trend.slice(0, 4), items[1].trend.length]).toEqual([[2, 1, 1, 0], periods.length]);
  expect(items[1].example_ids.slice(0, 2)).toEqual([declined[2].id, declined[1].id]);
  for (const { id, turns } of items) expect(await idsWith(agent, `finding=${id}`)).toHaveLength(turns);
  expect((await op.get(`/v1/findings?agent=${agent}&finding=tool_error`)).total).toBe(2);
  expect((await op.get(`/v1/trajectories/${lie.id}`)).findings.map(({ type }) => type)).toEqual([
    "unfounded_success",
    "tool_error",
  ]);
  const groups = (await op.get(`/v1/stats/breakdown?by=finding&agent=${agent}`)).items;
  expect(groups.map(({ title, turns }) => [title, turns])).toEqual([
    ["pay: card … was declined", 4],
    ["refund: too late", 1],
    [items[0].title, 1],
    [undefined, 1],
  ]);
});

test.each([
  ["twice in a turn", [{ calls: [pay(), pay()] }], [0]],
  ["with its keys in another order", [{ calls: [pay({ a: 1, b: 2 }), pay({ b: 2, a: 1 })] }], [0]],
  ["in later turns", [{ calls: [pay()] }, {}, { calls: [pay()] }, { calls: [pay()] }], [2, 3]],
  ["with other arguments", [{ calls: [pay(), pay({ card: 2 })] }], []],
  ["and then works", [{ calls: [pay(), pay({ card: 1 }, WORKED)] }], []],
  [
    "without recorded arguments",
    [
      {
        calls: [
          ["pay", undefined, DECLINED],
          ["pay", undefined, DECLINED],
        ],
      },
    ],
    [],
  ],
  ["in another conversation", [{ calls: [pay()] }, { calls: [pay()], talk: "other" }], []],
  [
    "in turns without a conversation",
    [
      { calls: [pay()], talk: undefined },
      { calls: [pay()], talk: undefined },
    ],
    [],
  ],
  ["days later", [{ calls: [pay()] }, { calls: [pay()], start: 2 * DAY }], []],
  [
    "as a command with new output",
    [{ calls: [3, 1].map((left) => ["exec", { command: "make" }, { exit_code: 1, stdout: `${left} left` }]) }],
    [],
  ],
])("a failing call that is sent again %s", async (name, told, repeating) => {
  for (const order of ["oldest", "newest"]) {
    const agent = `${name} ${order}`;
    const turns = told.map((one, at) => turn({ agent, talk: "talk", start: at * 5000, ...one }));
    for (const { spans } of order === "oldest" ? turns : turns.toReversed()) await service.send(spans);
    expect(await idsWith(agent, "finding=repeated_call")).toEqual(repeating.map((at) => turns[at].id));
  }
});

test("only the repeats count as waste, and a turn stops repeating when the first is erased", async () => {
  const agent = "erased";
  const [first, second] = [[pay()], [pay(), pay()]].map((calls, at) =>
    turn({ agent, talk: "t", start: at * 5000, calls }),
  );
  await service.send(spansOf([first, second]));
  const wasted = async () => (await op.get(`/v1/findings/repeated_call?agent=${agent}`)).wasted_cost_usd;
  expect(await wasted()).toBeCloseTo(2 * CALL_COST, 9);
  await op.call("/v1/erasures", { type: "trace", id: first.traceId });
  expect(await wasted()).toBeCloseTo(CALL_COST, 9);
  expect(await idsWith(agent, "q=declined&tool=pay")).toEqual([second.id]);
});

test("a low reward follows its feedback: before the turn, to a later turn, through a rebuild, and away", async () => {
  const agent = "rated";
  const [first, last] = [0, 5000].map((start) => turn({ agent, talk: "t", start, asked: "marmalade" }));
  const low = async () => {
    const ids = await idsWith(agent, "finding=low_reward&q=marmalade");
    expect(await idsWith(agent, "reward=low")).toEqual(ids);
    return ids;
  };
  const given = await op.call("/v1/feedback", { agent, conversation_id: "t", score: 0.2 });
  await service.send(first.spans);
  expect(await low()).toEqual([first.id]);
  await service.send(last.spans);
  expect(await low()).toEqual([last.id]);
  await op.call("/v1/rebuild", {});
  await service.settled();
  expect(await low()).toEqual([last.id]);

  const better = await op.call("/v1/feedback", { trajectory_id: last.id, source: "verification", score: 1 });
  expect([await low(), await idsWith(agent, "reward=high"), await idsWith(agent, "missing=reward")]).toEqual([
    [],
    [last.id],
    [first.id],
  ]);
  await op.request(`/v1/feedback/${better.id}`, { method: "DELETE" });
  expect(await low()).toEqual([last.id]);
  await op.request(`/v1/feedback/${given.id}`, { method: "DELETE" });
  expect(await low()).toEqual([]);
});

test("turns and feedback that arrive all at once end as if they had come in order", async () => {
  const agent = "racing";
  const talks = Array.from({ length: 12 }, (_, at) => `talk ${at}`);
  const sent = talks.map((talk) => [0, 5000].map((start) => turn({ agent, talk, start, calls: [pay()] })));
  await Promise.all([
    ...sent.flat().map(({ spans }) => op.call("/v1/traces", otlpJson(spans))),
    ...talks.map((conversation_id) => op.call("/v1/feedback", { agent, conversation_id, score: 0 })),
  ]);
  await service.settled();
  const lasts = sent.map(([, { id }]) => id).sort();
  expect([await idsWith(agent, "finding=low_reward"), await idsWith(agent, "finding=repeated_call")]).toEqual([
    lasts,
    lasts,
  ]);
});

test("after a release, a finding shows whether it fell", async () => {
  const agent = "released";
  const turnsAt = (time: number, failing: number, prompt?: string) =>
    Array.from({ length: 30 }, (_, at) =>
      turn({ agent, prompt, start: time - START_MS + at, calls: at < failing ? [pay(), pay()] : [] }),
    );
  await service.send(spansOf(turnsAt(Date.now() - HOUR, 15)));
  const since = async () => (await op.get(`/v1/findings/repeated_call?agent=${agent}`)).since_release;
  expect(await since()).toBeNull();

  const release = await op.propose(agent, { prompt: { text: "Try once." } });
  await op.approve(release);
  expect(await since()).toMatchObject({
    a: { value: 0.5, n: 30 },
    b: { value: null, n: 0 },
    difference: { verdict: "unclear" },
  });
  const applied = `Be kind. ${releaseBlock(release.digest, "Try once.")}`;
  await service.send(spansOf([...turnsAt(Date.now() + 1000, 3, applied), ...turnsAt(Date.now() + 1000, 30)]));
  expect(await since()).toMatchObject({
    release_id: release.id,
    b: { value: 0.1, n: 30 },
    difference: { verdict: "lower" },
  });
});

test.each([
  ["/v1/findings/cut_off?agent=ranked", 404],
  ["/v1/findings/repeated_call", 400],
  ["/v1/findings/nonsense", 400],
  ["/v1/trajectories?finding=%25", 400],
])("%s is refused with %i", async (path, status) => {
  expect((await op.request(path)).status).toBe(status);
});

test("a finding keeps its title and examples when their turns are derived again while it is read", async () => {
  const sent = turn({ agent: "moving", calls: [pay()] });
  await service.send(sent.spans);
  await service.settled();
  vi.spyOn(service.store.slices, "examples").mockResolvedValueOnce(new Map());
  expect((await op.get("/v1/findings?agent=moving")).items).toMatchObject([{ tool: "pay", example_ids: [sent.id] }]);
});
