import { afterAll, beforeAll, expect, test } from "vitest";
import { withExamples } from "../../../src/features/statistics/index.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { spanId, trace } from "../../support/spans.ts";

const TROUBLES = [..."abcdefghijklmnopqrstuv"].map((letter) => `the ${letter}x machine is jammed`);
const TRACEBACK = `Traceback (most recent call last):\n${'  File "shop.py", line 1, in run\n'.repeat(50)}KeyError: 'sku'`;

let service: TestService;

function failing(tool: string, message: string, start: number, values = {}) {
  const makers = trace();
  const spans = [
    makers.agent(1, null, values, { start }),
    makers.tool(2, 1, tool, {}, { status: { code: 2, message } }),
  ];
  return { id: `${makers.traceId}-${spanId(1)}`, spans };
}

const rare = TROUBLES.map((message) => failing("press", message, 0));
const common = Array.from({ length: 310 }, (_, at) => failing("store", `disk ${at} is full`, 1000 + at));

beforeAll(async () => {
  service = await startTestService();
  const others = [
    failing("script", TRACEBACK, 0),
    failing("store", "disk 999 is full", 9000, { "spanwheel.kind": "rollout" }),
  ];
  await service.send([...rare, ...common, ...others].flatMap(({ spans }) => spans));
});
afterAll(() => service.close());

test("every kind is listed, so the counts add up, and each has real messages that lead to their turns", async () => {
  const [store, press, script] = (await service.get("/v1/stats/tools")).items;
  expect(store.errors).toMatchObject([
    {
      count: 310,
      examples: [309, 308, 307].map((at) => ({ trajectory_id: common[at].id, message: `disk ${at} is full` })),
    },
  ]);
  expect(press.errors.map(({ count, examples }) => [count, examples])).toEqual(
    rare.map(({ id }, at) => [1, [{ trajectory_id: id, message: TROUBLES[at] }]]),
  );
  expect(script.errors[0].examples[0].message).toMatch(/^Traceback.{1,300}KeyError: 'sku'$/s);
});

test("where failures are very many, examples come from the newest turns first, and no kind goes without", async () => {
  const { items } = await service.get("/v1/stats/tools");
  const scaled = (tool) => ({ ...tool, errors: tool.errors.map((error) => ({ ...error, count: 100 * error.count })) });
  const tools = (await service.get("/v1/stats/tools?examples=false")).items.map(scaled);
  expect(await withExamples(service.store.turns, tools, {})).toEqual(items.map(scaled));
});

test("examples come from the chosen time, and can be left out", async () => {
  const [store] = (await service.get("/v1/stats/tools?from=2026-01-15T12:00:01Z&to=2026-01-15T12:00:01.001Z")).items;
  expect(store.errors).toMatchObject([{ count: 1, examples: [{ trajectory_id: common[0].id }] }]);
  expect((await service.get("/v1/stats/tools?examples=false")).items[0].errors[0]).not.toHaveProperty("examples");
});

test("status gives the same kinds, and counts those that it has no room for", async () => {
  const { items } = await service.get("/v1/stats/tools");
  const { agents } = await spanwheelJson(["status", "--data", service.data]);
  expect(agents[0].errors).toEqual(
    items.flatMap(({ name, errors }) => errors.map((error) => ({ tool: name, ...error }))),
  );
  const { stdout } = await spanwheel(["status", "--data", service.data]);
  expect(stdout).toMatch(
    new RegExp(`333 failed calls in 24 kinds\n +310 .*\\(store\\)\n +disk 309 is full\n +${common[309].id}`),
  );
  expect(stdout).toMatch(/ 4 {2}in 4 more kinds/);
});
