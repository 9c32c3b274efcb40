import { afterAll, beforeAll, expect, test } from "vitest";
import { spanwheelJson } from "../../support/cli.ts";
import { signedInOperator } from "../../support/operator.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { spanId, trace } from "../../support/spans.ts";
import { work } from "../memory/support.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;

beforeAll(async () => {
  service = await startTestService({ background: false });
  op = await signedInOperator(service.url, service.store);
});
afterAll(() => service.close());

const ordersOf = <T>(items: T[]): T[][] =>
  items.length < 2
    ? [items]
    : items.flatMap((item, at) => ordersOf(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

async function arrive(spans: object[], traceId: string) {
  await service.send(spans);
  await service.settled();
  return (await op.get(`/v1/trajectories?trace_id=${traceId}`)).items;
}

type Makers = ReturnType<typeof trace>;
const NAMED = { "gen_ai.agent.name": "support" };
const LONG = { duration: 100 };

test.each<[string, (makers: Makers) => object[]]>([
  ["below a step", ({ agent, span, model }) => [agent(1, 9, NAMED, LONG), span(2, 1, "step"), model(3, 2)]],
  ["of a sub-agent", ({ agent, model }) => [agent(1, null, NAMED, LONG), agent(2, 1), model(3, 2)]],
  ["without an agent span", ({ span, model }) => [span(1, null, "POST", {}, LONG), span(2, 1, "step"), model(3, 2)]],
  [
    "of a second attempt",
    ({ agent, model }) => [
      agent(1, 9, { "spanwheel.run.id": "r" }),
      agent(2, 9, { "spanwheel.run.id": "r" }),
      model(3, 2),
    ],
  ],
])("with a call %s, every id that a turn had keeps its link and its ratings, in any order", async (_, spansOf) => {
  for (const order of ordersOf([0, 1, 2])) {
    const makers = trace();
    const spans = spansOf(makers);
    const given = [];
    for (const at of order) {
      for (const { id, agent } of await arrive([spans[at]], makers.traceId))
        given.push(await op.call("/v1/feedback", { trajectory_id: id, agent, score: 0.25 }));
    }
    const id = `${makers.traceId}-${spanId(1)}`;
    for (const { target } of given) {
      const turn = await op.get(`/v1/trajectories/${target.id}`);
      expect([turn.id, turn.reward, turn.feedback.length], `${order}`).toEqual([id, 0.25, given.length]);
    }
  }
});

test("a former id holds after a rebuild, for the command line and for recalls, and names only its own turn", async () => {
  const { agent, span, model, traceId } = trace();
  const [running] = await arrive([model(6, 5)], traceId);
  await op.call("/v1/feedback", { trajectory_id: running.id, score: 1 });
  const others = [span(1, null, "batch", {}, LONG), agent(2, 1, {}, LONG), model(3, 2)];
  await arrive([...others, agent(4, 1, {}, LONG), span(5, 4, "step")], traceId);
  await op.call("/v1/rebuild", {});

  const turns = await arrive([model(6, 5)], traceId);
  const id = `${traceId}-${spanId(4)}`;
  expect(turns.map((turn) => [turn.id, turn.reward])).toEqual([
    [id, 1],
    [`${traceId}-${spanId(2)}`, null],
  ]);
  expect(await spanwheelJson(["trajectories", "show", running.id, "--data", service.data])).toMatchObject({
    id,
    reward: 1,
  });
  expect((await op.request(`/v1/trajectories/${traceId}-${spanId(77)}`)).status).toBe(404);
});

test("a recall that was tied to a running turn follows it", async () => {
  const { agent, span, model, traceId } = trace();
  const [running] = await arrive([model(3, 2)], traceId);
  await op.call("/v1/recall", { agent: "test", query: "refund", trace_id: traceId });
  await expect.poll(() => op.get("/v1/agents/test/recalls")).toMatchObject({ items: [{ trace_id: traceId }] });
  await work(service.store, 60_000);
  await arrive([agent(1, null), span(2, 1, "step")], traceId);
  await work(service.store, 0);
  for (const turnId of [running.id, `${traceId}-${spanId(1)}`]) {
    const { items } = await op.get(`/v1/agents/test/recalls?trajectory_id=${turnId}`);
    expect(items).toMatchObject([{ turn: { trajectory_id: `${traceId}-${spanId(1)}` } }]);
  }
});

test("a rating of OpenClaw's own account of a turn passes to the recorder's, which replaces it", async () => {
  const { agent, span, traceId } = trace();
  const [first] = await arrive([span(5, 9, "openclaw.run", { "openclaw.outcome": "completed" })], traceId);
  await op.call("/v1/feedback", { trajectory_id: first.id, score: 1 });
  const turns = await arrive([agent(1, null, { "spanwheel.recorder": "openclaw" }, LONG)], traceId);
  expect(turns).toMatchObject([{ id: `${traceId}-${spanId(1)}`, reward: 1 }]);
  expect((await op.get(`/v1/trajectories/${first.id}`)).id).toBe(turns[0].id);
});
