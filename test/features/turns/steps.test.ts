import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestService, type TestService } from "../../support/service.ts";
import { result, spanId, trace, usage } from "../../support/spans.ts";
import { longTurn } from "./long-turn.ts";

let service: TestService;
const { id, spans, researcher, checker } = longTurn(12, 8);
beforeAll(async () => {
  service = await startTestService();
  await service.send(spans);
});
afterAll(() => service.close());

const steps = (query = "", of = id) => service.get(`/v1/trajectories/${of}/steps?${query}`);
const keysIn = ({ items }) => items.map(({ key }) => key);
const namesIn = ({ items }) => items.map(({ name, model }) => name ?? model);

async function pages(query: string, of = id) {
  const read = [await steps(query, of)];
  while (read.at(-1).next_cursor) read.push(await steps(`${query}&cursor=${read.at(-1).next_cursor}`, of));
  return read;
}

async function sent(traceId: string, sending: object[]) {
  await service.send(sending);
  return `${traceId}-${spanId(1)}`;
}

test("the pages hold every call of the whole turn once, in start order or against it", async () => {
  const read = await pages("limit=10");
  expect(read.map(({ items, total }) => [items.length, total])).toEqual([10, 10, 6].map((length) => [length, 26]));
  const inOrder = spans.slice(1).map((span) => span.spanId);
  expect(read.flatMap(keysIn)).toEqual(inOrder);
  expect((await pages("limit=10&order=newest")).flatMap(keysIn)).toEqual(inOrder.toReversed());

  const { model_calls, tool_calls, sub_agents, ...outline } = await service.get(`/v1/trajectories/${id}`);
  for (const [role, calls] of Object.entries({ model: model_calls, tool: tool_calls, agent: sub_agents }))
    expect((await steps(`role=${role}`)).items).toMatchObject(calls);
  expect([read[0].turn, (await steps("turn=true")).turn]).toEqual([null, outline]);
});

test("the turn and each sub-agent have totals that count all below them, whatever the page", async () => {
  const { totals, items } = await steps("role=agent");
  expect([totals, ...items.map((agent) => agent.totals)]).toMatchObject(
    [
      [3, 20, 2, 123, 13, 50],
      [2, 8, 1, 23, 3, 23],
      [1, 0, 0, 3, 1, 10],
    ].map(([model_calls, ok, sub_agents, input_tokens, output_tokens, duration_ms]) => ({
      model_calls,
      tool_calls: { ok, failed: 1, unknown: 0 },
      sub_agents,
      usage: { input_tokens, output_tokens, cache_read_tokens: null },
      duration_ms,
    })),
  );
});

test("sub-agents fold, always or when there is more than a page, and open one by one", async () => {
  const own = ["m", "researcher", ...Array.from({ length: 12 }, (_, at) => `step_${at}`)];
  expect(namesIn(await steps("fold=always"))).toEqual(own);
  expect(await steps("fold=auto&limit=26")).toMatchObject({ folded: false, total: 26 });
  expect(await steps("fold=auto&limit=25")).toMatchObject({ folded: true, total: 14 });
  expect((await pages("fold=auto&limit=5")).flatMap(namesIn)).toEqual(own);
  expect(await steps(`sub_agent=${researcher}`)).toMatchObject({ total: 12 });
  expect(await steps(`sub_agent=${researcher}&fold=always`)).toMatchObject({ total: 10 });
  expect(namesIn(await steps(`sub_agent=${checker}`))).toEqual(["m", "needle"]);
});

test("a failed call is found at any depth, by its outcome or its words", async () => {
  for (const query of ["outcome=failed", "q=BROKE+needle", `q=${spanId(7)}`]) {
    const { items, next_cursor } = await steps(`${query}&fold=auto&limit=1`);
    expect([items, next_cursor]).toMatchObject([[{ name: "needle", sub_agent_name: "checker" }], null]);
  }
  expect((await pages("outcome=ok&role=tool&fold=auto&limit=15")).flatMap(keysIn)).toHaveLength(20);
});

test("a cursor keeps its place while the turn grows before it, beside it and after it", async () => {
  const { agent, tool, traceId } = trace();
  const at = (number: number, start: number) => tool(number, 1, `t${number}`, {}, { start });
  const running = await sent(traceId, [at(3, 20), at(4, 20), at(5, 20)]);
  const first = await steps("limit=2", running);
  expect([namesIn(first), first.complete]).toEqual([["t3", "t4"], false]);
  await service.send([at(2, 10), at(6, 20), at(7, 30), agent(1, null)]);
  const second = await steps(`cursor=${first.next_cursor}`, running);
  expect([namesIn(second), second.complete]).toEqual([["t5", "t6", "t7"], true]);
});

test("a cursor outlasts a call that was known only from messages until its span came", async () => {
  const { agent, model, tool, traceId } = trace();
  const parts = ["a", "b"].map((name) => ({ type: "tool_call", id: name, name, arguments: {} }));
  const asks = { "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts }]) };
  const turn = await sent(traceId, [agent(1, null), model(2, 1, asks)]);
  const first = await steps("limit=2", turn);
  expect(first.items[1]).toMatchObject({ name: "a", span_id: null });
  expect(namesIn(await steps(`cursor=${first.next_cursor}`, turn))).toEqual(["b"]);
  await service.send(["a", "b"].map((name, at) => tool(20 + at, 1, name, { "gen_ai.tool.call.id": name })));
  expect(namesIn(await steps(`cursor=${first.next_cursor}`, turn))).toEqual(["a", "b"]);
});

test("a page ends at 1 MiB, and a huge step is cut there but whole by its key", async () => {
  const { agent, tool, traceId } = trace();
  const huge = { log: "a line\n".repeat(200_000) };
  const large = Array.from({ length: 20 }, (_, at) => tool(at + 3, 1, "read", result("語 ".repeat(15_000))));
  const turn = await sent(traceId, [agent(1, null), tool(2, 1, "dump", result(huge)), ...large]);
  const read = await pages("fold=auto", turn);
  expect(read.map(({ items, folded }) => [items.length, folded])).toEqual([18, 3].map((length) => [length, true]));
  expect(Buffer.byteLength(JSON.stringify(read[0].items))).toBeLessThanOrEqual(2 ** 20);
  expect(read[0].items.slice(0, 2)).toMatchObject([
    { cut: true, name: "dump", result: `${JSON.stringify(huge).slice(0, 3999)}…` },
    { cut: false },
  ]);
  expect((await steps(`key=${spanId(2)}`, turn)).items).toMatchObject([{ cut: false, result: huge }]);
});

test("totals are right where a sub-agent's clock is behind that of the one that started it", async () => {
  const { agent, model, traceId } = trace();
  const turn = await sent(traceId, [agent(1, null), agent(4, 1), agent(3, 4), model(2, 3, usage(5, 1))]);
  const { totals, items } = await steps("fold=always", turn);
  expect([totals, items[0].totals]).toMatchObject([2, 1].map((sub_agents) => ({ sub_agents, model_calls: 1 })));
});

test("a wrong cursor and an unknown turn are refused, and an unknown sub-agent has no steps", async () => {
  const refused = await service.request(`/v1/trajectories/${id}/steps?cursor=next`);
  expect([refused.status, (await refused.json()).message]).toEqual([400, expect.stringContaining("next_cursor")]);
  expect((await service.request("/v1/trajectories/nothing/steps")).status).toBe(404);
  expect(await steps("sub_agent=nobody")).toMatchObject({ items: [], total: 0, next_cursor: null });
});
