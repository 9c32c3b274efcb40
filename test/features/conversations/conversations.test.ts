import { afterAll, beforeAll, expect, test } from "vitest";
import { makeKey } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { CALL_COST, DECLINED, spansOf, turn, WORKED } from "../../support/turns.ts";

const ID = "web/ann%1";
const PATH = `/v1/conversations/${encodeURIComponent(ID)}`;
const LONG = "word ".repeat(100).trim();

let service: TestService;

beforeAll(async () => {
  service = await startTestService();
  const own = { talk: ID, user: "ann" };
  await service.send(
    spansOf([
      turn({
        ...own,
        asked: LONG,
        calls: [
          ["look", { id: 1 }, WORKED],
          ["pay", { card: 1 }, DECLINED],
        ],
      }),
      turn({ ...own, start: 5000, asked: "Get me a human!", model: "homemade" }),
      turn({ talk: "second", user: "bob", start: 9000 }),
      turn({ talk: ID, agent: "desk", user: "cy", start: 7000 }),
      turn({ user: "ann" }),
    ]),
  );
  await service.call("/v1/feedback", { agent: "shop", conversation_id: ID, score: 0.25, comment: "Slow" });
});
afterAll(() => service.close());

test("conversations are listed for each agent apart, the last active first", async () => {
  const { items, total } = await service.get("/v1/conversations");
  expect([total, ...items.map(({ id, agent }) => `${agent} ${id}`)]).toEqual([
    3,
    "shop second",
    `desk ${ID}`,
    `shop ${ID}`,
  ]);
  expect(items[2]).toMatchObject({
    ...{ user_id: "ann", turns: 2, failed_tool_calls: 1, reward: 0.25, turns_with_findings: 2 },
    ...{ cost_usd: expect.closeTo(3 * CALL_COST, 9), unpriced_turns: 1, last_at: "2026-01-15T12:00:05.000Z" },
  });
  expect((await service.get("/v1/conversations?user_id=ann")).items).toEqual([items[2]]);
  expect(await service.get("/v1/conversations?sort=reward&limit=1")).toMatchObject({
    items: [items[2]],
    total: 3,
    next_cursor: "1",
  });
});

test("a conversation reads as a chat, in pages", async () => {
  const first = await service.get(`${PATH}?agent=shop&limit=1`);
  expect(first).toMatchObject({
    conversation: { id: ID, turns: 2 },
    items: [{ input: LONG, steps: [{ name: "look" }, { name: "pay", outcome: "failed", arguments: { card: 1 } }] }],
  });
  expect(await service.get(`${PATH}?agent=shop&cursor=${first.next_cursor}`)).toMatchObject({
    items: [
      {
        cost_usd: null,
        feedback: [{ comment: "Slow" }],
        findings: [{ type: "asked_for_human" }, { type: "low_reward" }],
      },
    ],
    next_cursor: null,
  });
});

test("an id that two agents use needs the agent, which a bound key has", async () => {
  expect([(await service.request(PATH)).status, (await service.request("/v1/conversations/none")).status]).toEqual([
    400, 404,
  ]);
  const desk = clientOf(service.url, (await makeKey(service.store, { scopes: ["read"], agent: "desk" })).key);
  expect((await desk.get(PATH)).items.map(({ user_id }) => user_id)).toEqual(["cy"]);
  expect((await desk.request("/v1/conversations/second")).status).toBe(404);
});
