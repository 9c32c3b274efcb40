import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { deriveTurns } from "../../src/analysis/index.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { decoded, ERROR, messages, OK, result, trace, usage } from "../support/spans.ts";

// Few ids and times, so that parents go missing, loop and tie, and one id comes with different contents.
const plan = fc.record({
  role: fc.constantFrom("agent", "model", "tool", "tool", "plain"),
  id: fc.integer({ min: 1, max: 14 }),
  parent: fc.option(fc.integer({ min: 1, max: 16 })),
  start: fc.nat(3),
  duration: fc.nat(2),
  status: fc.constantFrom(undefined, OK, ERROR),
  values: fc.constantFrom(
    {},
    usage(3, 4),
    result({ exitCode: 3 }),
    result({ exitCode: 0 }),
    { "spanwheel.run.id": "r" },
    { "gen_ai.tool.call.id": "c" },
    { "gen_ai.input.messages": messages("user", "q"), "gen_ai.output.messages": messages("assistant", "a") },
  ),
});

const arrivals = fc.array(plan, { minLength: 1, maxLength: 18, size: "max" }).chain((plans) =>
  fc
    .subarray(plans)
    .chain((repeats) => fc.shuffledSubarray([...plans, ...repeats], { minLength: plans.length + repeats.length }))
    .chain((order) => fc.integer({ min: 1, max: 6 }).map((size) => ({ plans, order, size }))),
);

function spansOf(plans, traceId?: string) {
  const makers = trace(traceId);
  return plans.map(({ role, id, parent, values, ...fields }) => {
    if (role === "tool") return makers.tool(id, parent, `t${id % 2}`, values, fields);
    return role === "plain"
      ? makers.span(id, parent, "plain", values, fields)
      : makers[role](id, parent, values, fields);
  });
}
const batches = (spans: object[], size: number) =>
  Array.from({ length: Math.ceil(spans.length / size) }, (_, index) => spans.slice(index * size, (index + 1) * size));

test("order, batching and duplicates never change a trajectory", async () => {
  const turnsOf = (groups: object[][]) =>
    deriveTurns(
      groups.map((spans) => ({ owner: null, spans: decoded(spans) })),
      [],
    ).map(({ trajectory }) => trajectory);
  const traceId = "ab".repeat(16);
  await fc.assert(
    fc.property(arrivals, ({ plans, order, size }) => {
      expect(turnsOf(batches(spansOf(order, traceId), size))).toEqual(turnsOf([spansOf(plans, traceId)]));
    }),
    { seed: 20260115, numRuns: 400 },
  );
});

let atOnce: TestService;
let piecemeal: TestService;
beforeAll(async () => {
  [atOnce, piecemeal] = await Promise.all([startTestService(), startTestService()]);
});
afterAll(() => Promise.all([atOnce.close(), piecemeal.close()]));

test("nor the lists and statistics that a service keeps while the spans arrive", async () => {
  for (const { plans, order, size } of await fc.sample(arrivals, { seed: 7, numRuns: 25 })) {
    const spans = spansOf(plans);
    await atOnce.send(spans);
    for (const batch of batches(spansOf(order, spans[0].traceId), size)) {
      await piecemeal.send(batch);
      if (size % 2 === 0) await piecemeal.settled();
    }
  }
  await piecemeal.settled();
  for (const path of [
    "/v1/trajectories?limit=1000",
    "/v1/trajectories?limit=1000&tool_outcome=failed",
    "/v1/stats/tools",
  ]) {
    const expected = await atOnce.get(path);
    expect(expected.items.length).toBeGreaterThan(1);
    expect(await piecemeal.get(path)).toEqual(expected);
  }
});
