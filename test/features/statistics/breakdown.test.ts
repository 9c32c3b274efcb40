import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY } from "../../../src/lib/time.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { ERROR } from "../../support/spans.ts";
import { CALL_COST, DECLINED, spansOf, turn, WORKED } from "../../support/turns.ts";

const FORMULAS = ['=HYPERLINK("http://127.0.0.1/")', "+1", "-1", "@SUM(A1)", "a;=1+1", 'ünï, "x"\ny'];
const ODD_KEY = 'it\'s "odd".0 $';

let service: TestService;

beforeAll(async () => {
  service = await startTestService();
  const turns = Array.from({ length: 24 }, (_, at) =>
    turn({
      start: at * (DAY / 8),
      duration: 1000 * (at + 1),
      agent: at % 8 ? "shop" : "desk",
      user: at % 4 ? `user ${at % 4}` : undefined,
      talk: `talk ${at % 12}`,
      model: ["gpt-4o", "gpt-4o", "homemade"][at % 3],
      prompt: at < 12 ? "Be brief." : "Be kind.",
      calls: at % 2 ? [["pay", { at }, at % 3 ? WORKED : DECLINED]] : [],
      status: at % 6 === 5 ? ERROR : undefined,
      top: {
        tenant: ["acme", "Acme", undefined][at % 3],
        seats: at % 2,
        [ODD_KEY]: "yes",
        metadata: '{"plan": "gold"}',
      },
    }),
  );
  await service.send(spansOf(turns), {
    "service.name": "s",
    "deployment.environment.name": "live",
    region: "north",
    seats: 9,
  });
  await service.send(turn({ top: { "spanwheel.kind": "rollout" } }).spans);
  for (const [at, score] of [0, 1, 0.5].entries())
    await service.call("/v1/feedback", { trajectory_id: turns[at].id, score });
});
afterAll(() => service.close());

const groups = async (query: string) => (await service.get(`/v1/stats/breakdown?${query}`)).items;
const counts = async (query: string) => (await groups(query)).map(({ key, turns }) => [key, turns]);

const GROUPINGS = [
  "agent",
  "user_id",
  "conversation_id",
  "model",
  "prompt_hash",
  "release_id",
  "environment",
  "outcome",
  "reward",
  "attr.tenant",
];

test.each(GROUPINGS)("the groups by %s add up to the overview, and each key finds its turns", async (by) => {
  for (const filter of ["", "agent=shop&from=2026-01-16T01:30:00Z", "tool=pay&attr.region=north"]) {
    const [items, all] = [await groups(`by=${by}&${filter}`), await service.get(`/v1/stats/overview?${filter}`)];
    const sum = (name: string) => items.reduce((total, item) => total + item[name], 0);
    expect({ ok: sum("ok"), failed: sum("failed"), unknown: sum("unknown") }).toEqual(all.turns);
    expect([
      sum("tool_calls"),
      sum("failed_tool_calls"),
      sum("input_tokens"),
      sum("output_tokens"),
      sum("unpriced_turns"),
    ]).toEqual([
      all.tool_calls.ok + all.tool_calls.failed,
      all.tool_calls.failed,
      all.usage.input_tokens,
      all.usage.output_tokens,
      all.unpriced_turns,
    ]);
    expect(sum("cost_usd")).toBeCloseTo(all.cost_usd, 9);
  }
  for (const { key, turns } of await groups(`by=${by}`)) {
    const filter = new URLSearchParams(key === null ? { missing: by } : { [by]: key });
    expect((await service.get(`/v1/trajectories?rollouts=false&limit=1&${filter}`)).total).toBe(turns);
  }
});

test("a group's figures", async () => {
  expect(await groups("by=model")).toEqual([
    {
      key: "gpt-4o",
      ...{ turns: 16, ok: 16, failed: 0, unknown: 0, tool_calls: 8, failed_tool_calls: 4, turns_with_findings: 5 },
      ...{ input_tokens: 24_000, output_tokens: 2400, cost_usd: expect.closeTo(24 * CALL_COST, 9), unpriced_turns: 0 },
      ...{ mean_reward: 0.5, p50_ms: 12_000, p95_ms: 22_250 },
    },
    expect.objectContaining({ key: "homemade", failed: 4, cost_usd: null, unpriced_turns: 8 }),
  ]);
});

test("an attribute comes from the top span or else the resource, as text in its own letter case", async () => {
  expect((await counts("by=attr.tenant")).toSorted()).toEqual([
    [null, 8],
    ["Acme", 8],
    ["acme", 8],
  ]);
  expect(await counts("by=attr.seats&attr.tenant=acme")).toEqual([
    ["0", 4],
    ["1", 4],
  ]);
  expect(await counts("by=attr.metadata.plan")).toEqual([["gold", 24]]);
  expect(await counts(`by=${encodeURIComponent(`attr.${ODD_KEY}`)}`)).toEqual([["yes", 24]]);
  expect((await service.get("/v1/stats/attributes")).items).toContainEqual({ key: "tenant", turns: 16, values: 2 });
});

test("groups come in pages in the order that was asked for, with unknown figures last", async () => {
  const first = await service.get("/v1/stats/breakdown?by=user_id&sort=tool_calls&order=asc&limit=3");
  const second = await service.get(
    `/v1/stats/breakdown?by=user_id&sort=tool_calls&order=asc&cursor=${first.next_cursor}`,
  );
  expect([...first.items, ...second.items].map(({ key }) => key)).toEqual(["user 2", null, "user 1", "user 3"]);
  expect([first.total, second.next_cursor]).toEqual([4, null]);
  expect(await service.get("/v1/stats/breakdown?by=user_id&cursor=500")).toMatchObject({ items: [], total: 4 });
  for (const order of ["asc", "desc"])
    expect((await groups(`by=model&sort=cost_usd&order=${order}`))[1].key).toBe("homemade");
});

test("the list's total counts rollouts as the list does", async () => {
  const totals = ["", "rollouts=false", "kind=rollout", "from=2026-01-15T12:00:01Z"].map((filter) =>
    service.get(`/v1/trajectories?limit=1&${filter}`),
  );
  expect((await Promise.all(totals)).map(({ total }) => total)).toEqual([25, 24, 1, 23]);
});

test("two groups stand side by side, the second against the first", async () => {
  const { items } = await service.get("/v1/stats/compare?by=attr.tenant&a=acme");
  const of = Object.fromEntries(items.map(({ measure, ...compared }) => [measure, compared]));
  expect(of.failure_rate).toMatchObject({
    a: { value: 0, n: 8 },
    b: { value: 0.5, n: 8 },
    difference: { value: 0.5, verdict: "unclear" },
  });
  expect(of.tool_failure_rate).toMatchObject({ a: { value: 1, n: 4 }, b: { value: 0, n: 4 } });
  expect(of.cost_per_turn).toMatchObject({
    a: { value: expect.closeTo(1.5 * CALL_COST, 9) },
    b: { value: null, n: 0 },
  });
});

test.each([
  ["stats/breakdown", "by"],
  ["stats/breakdown?by=detail", "attr.KEY or one of agent"],
  ["stats/breakdown?by=attr.gen_ai.input.messages", "your own attributes"],
  ["stats/breakdown?by=model&tenant=acme", '"tenant"'],
  ["stats/compare?by=outcome&a=ok&b=bad", "keys that this grouping can have"],
  ["trajectories?attr.llm.system=openai", "your own attributes"],
  ["trajectories?attr.a=1&attr.a=2", "attr.a"],
  [`trajectories?${[..."abcdefghijk"].map((key) => `attr.${key}=1`).join("&")}`, "at most 10"],
  ["feedback?attr.tenant=acme", '"attr.tenant"'],
])("%s is refused", async (path, cause) => {
  const response = await service.request(`/v1/${path}`);
  expect([response.status, (await response.json()).message]).toEqual([400, expect.stringContaining(cause)]);
});

test("CSV holds every row, and no cell that a spreadsheet would run", async () => {
  const told = FORMULAS.map((text) => ({
    agent: "odd",
    user: text,
    talk: text,
    asked: text,
    calls: [[text, {}, DECLINED]],
  }));
  await service.send(spansOf(told.map(turn)));
  const read = async (path: string) => (await service.request(`/v1/${path}agent=odd&format=csv&limit=1`)).text();
  for (const path of ["stats/breakdown?by=user_id&", "conversations?", "findings?", "trajectories?", "stats/tools?"]) {
    const text = await read(path);
    expect(parse(text)).toHaveLength(FORMULAS.length + 1);
    const cells = [",", ";"].flatMap((delimiter) =>
      parse(text, { delimiter, relax_quotes: true, relax_column_count: true }).flat(),
    );
    expect(cells.filter((cell) => /^[=+\-@]/.test(cell))).toEqual([]);
  }
  const rows = parse(await read("stats/breakdown?by=user_id&"), { columns: true });
  expect(rows).toContainEqual(expect.objectContaining({ key: FORMULAS.at(-1), turns: "1", mean_reward: "" }));
  expect(rows.map(({ key }) => key)).toContain("'+1");
});
