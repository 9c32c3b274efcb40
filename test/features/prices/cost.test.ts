import { calcPrice } from "@pydantic/genai-prices";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY } from "../../../src/lib/time.ts";
import { makeKey, signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { ERROR, START_MS, trace, usage } from "../../support/spans.ts";
import { CALL_COST, spansOf, turn, WORKED } from "../../support/turns.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;

beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
});
afterAll(() => service.close());

const near = (dollars: number | null) => (dollars === null ? null : expect.closeTo(dollars, 10));

/** The list and the whole turn must agree. */
async function costOf({ traceId, spans }: { traceId: string; spans?: object[] }) {
  if (spans) await service.send(spans);
  const [listed] = (await op.get(`/v1/trajectories?trace_id=${traceId}`)).items;
  const whole = await op.get(`/v1/trajectories/${listed.id}`);
  expect(listed.cost_usd).toBe(whole.cost_usd);
  return whole;
}

const put = (items: object[], client = op) =>
  client.request("/v1/prices", {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ items }),
  });

const PARTS = {
  "gen_ai.usage.cache_read.input_tokens": 600,
  "gen_ai.usage.cache_creation.input_tokens": 300,
  "gen_ai.usage.reasoning.output_tokens": 40,
};

test("cached tokens have their own prices, and reasoning is not billed twice", async () => {
  const sent = turn({ model: "claude-sonnet-4-5", ofModel: { "gen_ai.provider.name": "anthropic", ...PARTS } });
  const dollars = (100 * 3 + 600 * 0.3 + 300 * 3.75 + 100 * 15) / 1e6;
  expect(await costOf(sent)).toMatchObject({ cost_usd: near(dollars), model_calls: [{ cost_usd: near(dollars) }] });
});

test("a call has the price of its own date", async () => {
  const costs = [];
  for (const date of ["2025-06-01", "2025-07-01"]) {
    const listed = calcPrice({ input_tokens: 1000, output_tokens: 100 }, "o3", { timestamp: new Date(date) });
    costs.push((await costOf(turn({ model: "o3", start: Date.parse(date) - START_MS }))).cost_usd);
    expect(costs.at(-1)).toEqual(near(listed.total_price));
  }
  expect(costs[0]).toBeCloseTo(5 * costs[1], 10);
});

test.each([
  ["azure.ai.openai", "gpt-4o-2024-08-06", CALL_COST],
  ["my-proxy", "GPT-4o", CALL_COST],
  ["openai", "openai/gpt-4o", CALL_COST],
  ["openai", "claude-sonnet-4-5", 0.0045],
  ["gcp.gemini", "models/gemini-2.5-pro", 0.00225],
  ["ollama", "mistral-small", null],
  ["openai", "homemade", null],
  ["openai", "whisper-1", null],
])("%s's %s costs %s", async (provider, model, dollars) => {
  expect((await costOf(turn({ model, ofModel: { "gen_ai.provider.name": provider } }))).cost_usd).toEqual(
    near(dollars),
  );
});

const GPT = { "gen_ai.request.model": "gpt-4o" };
const COUNTED = { ...GPT, ...usage(1000, 100) };

test.each([
  ["one call of two has no price", {}, [[COUNTED], [usage(5, 5)]], null],
  ["a call has no token count", {}, [[COUNTED], [GPT]], null],
  ["no model call was recorded", {}, [], null],
  ["a call was refused and sent again", {}, [[GPT, { status: ERROR }], [COUNTED]], CALL_COST],
  [
    "a refused call has no price",
    {},
    [[{ "gen_ai.request.model": "homemade" }, { status: ERROR }], [COUNTED]],
    CALL_COST,
  ],
  ["only the agent counts tokens", usage(2000, 200), [[GPT], [GPT]], 2 * CALL_COST],
  [
    "the parts are larger than the whole",
    {},
    [[{ ...COUNTED, "gen_ai.usage.cache_read.input_tokens": 2000 }]],
    CALL_COST + 0.0025,
  ],
])("where %s, the turn's cost is right or unknown", async (_name, top, calls, dollars) => {
  const { agent, model, traceId } = trace();
  const spans = [agent(1, null, top), ...calls.map(([values, fields], at) => model(at + 2, 1, values, fields))];
  expect((await costOf({ traceId, spans })).cost_usd).toEqual(near(dollars));
});

test("a long turn's cost grows while it runs, and is the same at its end", async () => {
  const { spans, traceId } = turn({ calls: Array.from({ length: 40 }, () => ["look", {}, WORKED]) });
  const listed = async () => (await op.get(`/v1/trajectories?trace_id=${traceId}`)).items[0].cost_usd;
  for (const [from, to, calls] of [
    [0, 60, 30],
    [60, 80, 40],
    [80, 82, 41],
  ]) {
    await service.send(spans.slice(from, to));
    expect(await listed()).toEqual(near(calls * CALL_COST));
  }
});

test("past turns follow an operator's prices, and totals count what has none", async () => {
  const agent = "own";
  const turns = [
    turn({ agent, model: "Llama-Own-8b", ofModel: PARTS }),
    turn({ agent, model: "llama-own-70b" }),
    turn({ agent }),
    turn({ agent, start: 2 * DAY }),
  ];
  await service.send(spansOf(turns));
  const totals = async () => {
    await service.settled();
    const { cost_usd, unpriced_turns } = await op.get(`/v1/stats/overview?agent=${agent}`);
    expect(await op.get(`/v1/stats/overview?agent=${agent}&kind=user`)).toMatchObject({
      cost_usd: near(cost_usd),
      unpriced_turns,
    });
    expect((await op.get(`/v1/trajectories?agent=${agent}&missing=cost_usd`)).total).toBe(unpriced_turns);
    return [cost_usd, unpriced_turns];
  };
  expect(await totals()).toEqual([near(2 * CALL_COST), 2]);
  expect((await op.get(`/v1/stats/overview?agent=${agent}&model=llama-own-70b`)).cost_usd).toBeNull();

  await put([
    { model: "llama-own-*", input: 0, output: 0 },
    { model: "llama-own-8b", input: 1, output: 2, cache_read: 0.1, reasoning: 5 },
    { model: "gpt-4o", from: "2026-01-17", input: 1, output: 10 },
    { model: "gpt-4o", provider: "azure", input: 99, output: 99 },
  ]);
  const own = (400 * 1 + 600 * 0.1 + 60 * 2 + 40 * 5) / 1e6;
  expect(await totals()).toEqual([near(own + CALL_COST + 0.002), 0]);
  expect((await costOf({ traceId: turns[0].traceId })).cost_usd).toEqual(near(own));
  await put([]);
  expect(await totals()).toEqual([near(2 * CALL_COST), 2]);
});

test("prices are refused from a key, below zero, and twice for the same calls", async () => {
  const price = { model: "m", input: 1, output: 1 };
  const manager = clientOf(service.url, (await makeKey(service.store, { scopes: ["manage"] })).key);
  const answers = [
    await put([price], manager),
    await put([{ ...price, input: -1 }]),
    await put([price, { ...price, model: "M" }]),
  ];
  expect(answers.map(({ status }) => status)).toEqual([403, 400, 400]);
});
