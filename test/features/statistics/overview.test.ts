import { afterAll, beforeAll, expect, test } from "vitest";
import { HOUR } from "../../../src/lib/time.ts";
import { signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { ERROR, OK, result, trace, usage } from "../../support/spans.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;

beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
  const [a, b, c, d] = [trace(), trace(), trace(), trace()];
  await service.send([
    a.agent(1, null, {}, { status: OK, duration: 100 }),
    a.model(2, 1, usage(70, 5)),
    b.agent(1, null, {}, { status: ERROR, start: 2 * HOUR, duration: 300 }),
    b.tool(2, 1, "exec", result({ exitCode: 1 }), { start: 2 * HOUR }),
    c.agent(1, null, { "spanwheel.kind": "rollout" }, { status: OK }),
    d.agent(1, null, { "spanwheel.agent": "other" }),
  ]);
  await service.settled();
});
afterAll(() => service.close());

test("the overview has every period of its range, and tells no tokens from none reported", async () => {
  const overview = await op.get("/v1/stats/overview?agent=test&from=2026-01-15T12:00:00Z&to=2026-01-15T15:00:00Z");
  expect(overview).toMatchObject({
    from: "2026-01-15T12:00:00.000Z",
    to: "2026-01-15T15:00:00.000Z",
    turns: { ok: 1, failed: 1, unknown: 0 },
    tool_calls: { ok: 0, failed: 1, unknown: 0 },
    latency_ms: { mean: 200 },
    period_ms: HOUR,
  });
  expect(
    overview.periods.map(({ turns, usage, latency_ms }) => [
      turns.ok,
      turns.failed,
      usage.input_tokens,
      latency_ms?.p50,
    ]),
  ).toEqual([
    [1, 0, 70, 100],
    [0, 0, null, undefined],
    [0, 1, null, 300],
  ]);
});

test.each([
  "",
  "from=1970-01-01&to=9999-12-31",
  "from=2026-01-10T07:00:00Z&to=2026-01-17T01:00:00Z",
  "from=2025-12-01T05:00:00Z&to=2026-01-15T15:00:00Z",
])("periods are few, touch, and add up to the totals (%s)", async (range) => {
  const { periods, turns, from, to } = await op.get(`/v1/stats/overview?${range}`);
  expect(turns).toEqual({ ok: 1, failed: 1, unknown: 1 });
  expect(periods.length).toBeLessThanOrEqual(62);
  expect([from, ...periods.map((period) => period.to)]).toEqual([...periods.map((period) => period.from), to]);
  expect(periods.reduce((sum, { turns }) => sum + turns.ok + turns.failed + turns.unknown, 0)).toBe(3);
});

test("a range that ends before it starts is refused", async () => {
  expect((await op.request("/v1/stats/overview?from=2026-02-01&to=2026-01-01")).status).toBe(400);
});

test("changes of release are listed, and a bound key sees only its agent's", async () => {
  const { id } = await op.approve(await op.propose("test", { prompt: { text: "Be brief." } }));
  await op.rollback("test");
  const { release_changes } = await op.get("/v1/stats/overview");
  expect(release_changes).toMatchObject([
    { agent: "test", release_id: id },
    { agent: "test", release_id: null },
  ]);
  const bound = clientOf(service.url, (await service.store.keys.create({ scopes: ["read"], agent: "other" })).key);
  expect(await bound.get("/v1/stats/overview")).toMatchObject({ release_changes: [], turns: { ok: 0, unknown: 1 } });
});
