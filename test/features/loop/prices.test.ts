import { expect, onTestFinished, test } from "vitest";
import { runCampaign } from "../../../src/features/loop/library.ts";
import { signedInOperator } from "../../support/operator.ts";
import { startTestService } from "../../support/service.ts";
import { usage } from "../../support/spans.ts";
import { configure, record, turn } from "../feedback/turns.ts";
import { chatEndpoint } from "./replay/shop.ts";
import { measuringCycle, runCycles } from "./rollouts/support.ts";
import { tasksOf } from "./support.ts";

test("the library prices by its own `prices`, then the operators', then the bundled list, and else not at all", async () => {
  const tokens = { input_tokens: 1e6, output_tokens: 0, cache_read_tokens: 5e5 };
  async function costOf(model: string, ceiling = {}) {
    const dispatch = async () => ({ output: "right", model, usage: tokens });
    return (await runCampaign({ tasks: tasksOf("t", 1), dispatch, ceiling })).cells[0].cost;
  }
  const operatorPrices = [{ model: "gpt-*", provider: null, from: null, input: 4, output: 4, cache_read: 2 }];
  const prices = { "gpt-4o": { input: 7, output: 7 } };
  expect([
    await costOf("gpt-4o"),
    await costOf("gpt-4o", { operatorPrices }),
    await costOf("gpt-4o", { operatorPrices, prices }),
    await costOf("nobody-knows", { operatorPrices, prices }),
  ]).toEqual([1.875, 3, 7, null]);
});

test("a cycle's estimate, budget and cost gate follow the operators' prices, with cached and reasoning tokens", async () => {
  const service = await startTestService({ background: false });
  onTestFinished(() => service.close());
  const op = await signedInOperator(service.url, service.store);
  const reported = {
    prompt_tokens: 1000,
    completion_tokens: 100,
    prompt_tokens_details: { cached_tokens: 600 },
    completion_tokens_details: { reasoning_tokens: 50 },
  };
  const body = { choices: [{ message: { content: "right" } }], usage: reported };
  const { endpoint, requests } = await chatEndpoint(() => ({ status: 200, body }));
  await record(service, turn("a", { values: usage(1000, 100) }));
  await configure(service, "a", { agent_model: endpoint, max_cost: 5, max_cost_ratio: 1.1 });
  const estimate = () => op.get("/v1/agents/a/cycle-estimate");
  expect(await estimate()).toMatchObject({ cost_usd: null, summary: expect.stringContaining("cost is not known") });

  const items = [{ model: "scripted", input: 10, output: 20, cache_read: 1, reasoning: 40 }];
  const headers = { "content-type": "application/json" };
  await op.request("/v1/prices", { method: "PUT", headers, body: JSON.stringify({ items }) });
  const { calls, cost_usd } = await estimate();
  expect(cost_usd).toBeCloseTo(calls * 0.012);

  const { id } = await measuringCycle(op, "a");
  runCycles(service.store);
  await expect.poll(async () => (await op.get(`/v1/cycles/${id}`)).ending).not.toBeNull();
  const { spent, report } = (await op.get(`/v1/cycles/${id}`)).ending.result;
  expect([spent.unpriced_calls, spent.known_cost]).toEqual([0, expect.closeTo(requests.length * 0.0076)]);
  expect(report.gates.find(({ name }) => name === "cost")).toMatchObject({
    status: "pass",
    details: { candidate: expect.closeTo(0.0076, 6) },
  });
});
