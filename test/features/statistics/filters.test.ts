import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/lib/time.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { ERROR, messages, OK, result, trace } from "../../support/spans.ts";

let service: TestService;

function turn(start: number, user: string, calls: Record<string, object>, values = {}, status = OK) {
  const { agent, tool } = trace();
  const said = { "user.id": user, "gen_ai.input.messages": messages("user", `hello from ${user}`), ...values };
  return [
    agent(1, null, said, { start, status }),
    ...Object.entries(calls).map(([name, answer], index) => tool(index + 2, 1, name, result(answer), { start })),
  ];
}

beforeAll(async () => {
  service = await startTestService();
  await service.send([
    ...turn(0, "ann", { pay: { error: "card 1 was declined" }, mail: { ok: true } }),
    ...turn(3 * HOUR, "ann", { pay: { ok: true } }, { "gen_ai.conversation.id": "talk" }, ERROR),
    ...turn(2 * DAY, "bob", { pay: { error: "card 2 was declined" } }),
    ...turn(2 * DAY, "ann", { pay: { ok: true } }, { "spanwheel.kind": "rollout" }),
  ]);
});
afterAll(() => service.close());

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const total = ({ ok, failed, unknown }) => ok + failed + unknown;

test.each([
  ["user_id=ann", 2, 3],
  ["user_id=ann&from=2026-01-15T12:30:00Z", 1, 1],
  ["user_id=ann&rollouts=true", 1, 1],
  ["user_id=nobody", 0, 0],
  ["kind=rollout", 1, 1],
  ["outcome=failed", 1, 1],
  ["conversation_id=talk", 1, 1],
  ["q=bob", 1, 1],
  ["tool=mail", 1, 2],
  ["tool=pay&tool_outcome=failed", 2, 3],
])("statistics take the list's filter %s", async (filter, turns, calls) => {
  const { items } = await service.get(
    `/v1/trajectories?${filter}${filter.includes("rollout") ? "" : "&rollouts=false"}`,
  );
  const overview = await service.get(`/v1/stats/overview?${filter}`);
  const tools = (await service.get(`/v1/stats/tools?${filter}`)).items;
  const inPeriods = sum(overview.periods.map((period) => total(period.turns)));
  expect([items.length, total(overview.turns), inPeriods]).toEqual([turns, turns, turns]);
  expect([total(overview.tool_calls), sum(tools.map((tool) => tool.calls))]).toEqual([calls, calls]);
});

test.each(["user_id=ann", "tool=mail"])("examples of errors come only from the turns of %s", async (filter) => {
  const [{ errors }] = (await service.get(`/v1/stats/tools?${filter}`)).items;
  expect(errors).toMatchObject([{ count: 1, examples: [{ message: "card 1 was declined" }] }]);
});

test("tools come in pages, most failures first", async () => {
  const first = await service.get("/v1/stats/tools?limit=1");
  const second = await service.get(`/v1/stats/tools?limit=1&cursor=${first.next_cursor}`);
  expect([first, second]).toMatchObject([
    { items: [{ name: "pay" }] },
    { items: [{ name: "mail" }], next_cursor: null },
  ]);
});
