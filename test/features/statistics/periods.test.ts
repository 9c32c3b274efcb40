import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY, HOUR } from "../../../src/lib/time.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { ERROR, OK, START_MS, trace, usage } from "../../support/spans.ts";

const MINUTE = 60_000;
const STARTS = [0, 1, 10 * MINUTE, 30 * MINUTE, HOUR - 1, HOUR, 95 * MINUTE, 12 * HOUR, DAY + 20 * MINUTE, 3 * DAY + 5];

let service: TestService;

function turnAt(start: number, values = {}) {
  const { agent, model, tool } = trace();
  const status = start % 2 ? ERROR : OK;
  return [
    agent(1, null, values, { start }),
    model(2, 1, usage(7, 1), { start }),
    tool(3, 1, "t", {}, { start, status }),
  ];
}

beforeAll(async () => {
  service = await startTestService();
  const kinds = [{}, { "spanwheel.agent": "other" }, { "spanwheel.kind": "rollout" }];
  const ahead = Date.now() + 2 * DAY - START_MS;
  await service.send([...STARTS, ahead].flatMap((start) => kinds.flatMap((values) => turnAt(start, values))));
});
afterAll(() => service.close());

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const total = ({ ok, failed, unknown }) => ok + failed + unknown;
const timeAt = (offset?: number) => (offset === undefined ? "" : new Date(START_MS + offset).toISOString());

test.each([
  [1, 30 * MINUTE, 2],
  [10 * MINUTE, 10 * MINUTE + 1, 1],
  [0, HOUR - 1, 4],
  [HOUR - 1, HOUR + 1, 2],
  [20 * MINUTE, 95 * MINUTE, 3],
  [20 * MINUTE, 3 * DAY + 5, 6],
  [2, 3 * DAY + 6, 8],
  [undefined, 11 * MINUTE, 3],
  [DAY + 21 * MINUTE, undefined, 2],
])("from %s to %s ms, statistics count the %i turns that the list shows", async (from, to, turns) => {
  for (const [scope, count] of [
    ["rollouts=false", 2 * turns],
    ["rollouts=false&agent=other", turns],
    ["rollouts=true", turns],
  ] as const) {
    const query = `from=${timeAt(from)}&to=${timeAt(to)}&${scope}`;
    const { items } = await service.get(`/v1/trajectories?${query}`);
    const overview = await service.get(`/v1/stats/overview?${query}`);
    const [tool] = (await service.get(`/v1/stats/tools?${query}`)).items;
    const inPeriods = sum(overview.periods.map((period) => total(period.turns)));
    expect([items.length, total(overview.turns), inPeriods, tool.calls], query).toEqual([count, count, count, count]);
    expect(overview.usage.input_tokens).toBe(7 * count);
    expect(tool.failed).toBe(sum(items.map(({ tool_outcomes }) => tool_outcomes.failed)));
    if (from !== undefined) expect([overview.from, overview.periods[0].from]).toEqual([timeAt(from), timeAt(from)]);
    if (to !== undefined) expect([overview.to, overview.periods.at(-1).to]).toEqual([timeAt(to), timeAt(to)]);
  }
});

test("a part of an hour with more turns than one read takes is counted whole", async () => {
  const start = 10 * DAY + 5 * MINUTE;
  await service.send(Array.from({ length: 1100 }, () => trace().agent(1, null, {}, { start })));
  const { turns } = await service.get(`/v1/stats/overview?from=${timeAt(start)}&to=${timeAt(start + DAY)}`);
  expect(total(turns)).toBe(1100);
});
