import { afterEach, beforeEach, expect, test } from "vitest";
import { agentMetrics } from "../../../src/features/statistics/index.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { ERROR, OK, START_MS, trace, usage } from "../../support/spans.ts";

const HOUR = 3_600_000;
const [MAX_AGENTS, MAX_TOOLS] = [50, 300];
let service: TestService;
beforeEach(async () => {
  service = await startTestService();
});
afterEach(() => service.close());

/** One gauge's values for a window, by its other labels, half an hour after START_MS. */
async function read(name: string, wanted = "1h") {
  await service.settled();
  const registry = await agentMetrics(service.store, START_MS + HOUR / 2);
  const { values } = await registry.getSingleMetric(`spanwheel_${name}`)!.get();
  return Object.fromEntries(
    values.flatMap(({ labels: { window, ...others }, value }) =>
      window === wanted ? [[Object.values(others).join(" "), value]] : [],
    ),
  );
}
const sum = (values: object) => Object.values(values).reduce((a, b) => a + b);

test("outcomes, latency and tokens cover the window's turns, without rollouts", async () => {
  const turn = (start: number, values = {}) => {
    const { agent, model, tool } = trace();
    return [
      agent(1, null, values, { start, duration: 2000, status: OK }),
      model(2, 1, usage(70, 5), { start }),
      tool(3, 1, "pay", {}, { start, duration: 250, status: ERROR }),
    ];
  };
  await service.send([0, -HOUR, -HOUR - 1, -24 * HOUR - 1].flatMap((start) => turn(start)));
  await service.send(turn(0, { "spanwheel.kind": "rollout" }));
  expect(await read("window_seconds")).toEqual({ "": 5400 });
  expect(await read("turns")).toEqual({ "test ok": 2, "test failed": 0, "test unknown": 0 });
  expect(await read("turns", "24h")).toMatchObject({ "test ok": 3 });
  expect(await read("tool_calls")).toEqual({ "test pay ok": 0, "test pay failed": 2, "test pay unknown": 0 });
  expect(await read("tokens")).toEqual({ "test input": 140, "test output": 10 });
  expect(await read("turn_duration_seconds")).toEqual({ "test mean": 2, "test p50": 2, "test p95": 2 });
  expect(await read("tool_duration_seconds")).toMatchObject({ "test pay p95": 0.25 });
});

test("a late span moves a turn out of unknown instead of counting it twice", async () => {
  const { agent, tool } = trace();
  await service.send([tool(2, 1, "pay")]);
  expect(await read("turns")).toMatchObject({ "test ok": 0, "test unknown": 1 });
  await service.send([agent(1, null, {}, { status: OK })]);
  expect(await read("turns")).toMatchObject({ "test ok": 1, "test unknown": 0 });
  expect(await read("tokens")).toEqual({});
});

test("labels are bounded, the busiest keep theirs, and the sums stay whole", async () => {
  const many = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));
  const { agent, tool } = trace();
  await service.send([
    ...many(MAX_AGENTS + 20, (index) => trace().agent(1, null, { "spanwheel.agent": `a${index}` })),
    trace().agent(1, null),
    agent(1, null),
    ...many(MAX_TOOLS + 20, (index) => tool(index + 4, 1, `t${index}`)),
    ...[2, 3].map((id) => tool(id, 1, "zoom")),
  ]);
  const [turns, calls] = [await read("turns"), await read("tool_calls")];
  expect([Object.keys(turns).length, sum(turns)]).toEqual([3 * (MAX_AGENTS + 1), MAX_AGENTS + 22]);
  expect([Object.keys(calls).length, sum(calls)]).toEqual([3 * (MAX_TOOLS + 1), MAX_TOOLS + 22]);
  expect(calls).toMatchObject({ "test zoom unknown": 2, "test (other) unknown": 21 });
});

test("/metrics of another process on the same store says the same, with names escaped", async () => {
  const { agent, tool } = trace();
  const start = Date.now() - START_MS;
  await service.send([agent(1, null, {}, { start }), tool(2, 1, 'a"\nb', {}, { start, status: ERROR })]);
  const replica = await startTestService({ data: service.data });
  const text = await (await replica.request("/metrics")).text();
  await replica.close();
  expect(text).toContain('spanwheel_tool_calls{window="1h",agent="test",tool="a\\"\\nb",outcome="failed"} 1\n');
  expect(text).toContain('spanwheel_service_info{service="test"} 1\n');
  expect(text).toContain("# TYPE spanwheel_ingest_spans_total counter");
});
