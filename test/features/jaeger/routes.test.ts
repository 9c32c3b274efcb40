import { afterAll, beforeAll, expect, test } from "vitest";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { attributes, ERROR, OK, result, START_MS, spanId, trace } from "../../support/spans.ts";

const HOUR = 3_600_000;
const ODD_SERVICE = 'a/b 100% "ü"';
const [good, bad, vague, plain] = [trace(), trace(), trace(), trace("0".repeat(16) + "ab".repeat(8))];
const names = new Map(Object.entries({ good, bad, vague, plain }).map(([name, { traceId }]) => [traceId, name]));

let service: TestService;
let client: ReturnType<typeof clientOf>;
const keyed = async (agent?: string, scopes = ["read", "manage"]) =>
  clientOf(service.url, (await service.store.keys.create({ scopes, agent })).key);
const data = async (path: string, who = client) => (await who.get(path)).data;
const search = async (parameters: object, who = client) =>
  (await data(`/api/traces?${new URLSearchParams({ service: "shop", ...parameters })}`, who)).map(({ traceID }) =>
    names.get(traceID),
  );
const tagged = (tags: object) => ({ tags: JSON.stringify(tags) });
const micros = (offset: number) => (START_MS + offset) * 1000;

beforeAll(async () => {
  service = await startTestService();
  const shop = { "service.name": "shop", "host.name": "h1" };
  const of = (agent: string) => ({ "spanwheel.agent": agent });
  await service.send(
    [good.agent(1, null, of("clerk"), { status: OK }), good.tool(2, 1, "pay", {}, { status: OK })],
    shop,
  );
  // The tool says OK and its result says otherwise. Its parents come later, one of them from another service.
  const event = { name: "retry", timeUnixNano: `${micros(101)}000`, attributes: attributes({ try: 2 }) };
  const links = [{ traceId: good.traceId, spanId: spanId(1) }];
  const values = { ...result({ error: "declined" }), list: [1, "a"], share: 0.5 };
  await service.send(
    [bad.tool(3, 2, "pay", values, { start: 100, status: OK, kind: 3, events: [event], links })],
    shop,
  );
  await service.send([bad.agent(2, 1, of("clerk"), { start: 99, duration: 1500, status: OK })], shop);
  await service.send([bad.span(1, null, "POST /chat", {}, { start: 98 })], { "service.name": "gateway" });
  await service.send(
    [
      vague.agent(1, null, of("scout"), { start: 200, status: OK }),
      vague.tool(2, 1, "look_up", {}, { start: 3 * HOUR }),
    ],
    shop,
  );
  await service.send([plain.span(1, null, 'GET "50%_!"', {}, { status: ERROR })], { "service.name": ODD_SERVICE });
  await service.settled();
  client = await keyed();
});
afterAll(() => service.close());

test("services and operations are listed, also of traces that hold no turn", async () => {
  expect(await data("/api/services")).toEqual([ODD_SERVICE, "gateway", "shop"]);
  expect(await data("/api/services/shop/operations")).toEqual([
    "execute_tool look_up",
    "execute_tool pay",
    "invoke_agent",
  ]);
  expect(await data(`/api/services/${encodeURIComponent(ODD_SERVICE)}/operations`)).toEqual(['GET "50%_!"']);
  expect(await data("/api/services/nothing/operations")).toEqual([]);
});

test("a trace has Jaeger's form, with the derived outcome among its tags", async () => {
  const [{ spans, processes }] = await data(`/api/traces/${bad.traceId.toUpperCase()}?start=1&end=2`);
  expect(processes).toEqual({
    p1: { serviceName: "gateway", tags: [] },
    p2: { serviceName: "shop", tags: [{ key: "host.name", type: "string", value: "h1" }] },
  });
  expect(spans[2]).toEqual({
    traceID: bad.traceId,
    spanID: spanId(3),
    operationName: "execute_tool pay",
    processID: "p2",
    startTime: micros(100),
    duration: 10_000,
    references: [
      { refType: "CHILD_OF", traceID: bad.traceId, spanID: spanId(2) },
      { refType: "FOLLOWS_FROM", traceID: good.traceId, spanID: spanId(1) },
    ],
    logs: [
      {
        timestamp: micros(101),
        fields: [
          { key: "event", type: "string", value: "retry" },
          { key: "try", type: "int64", value: 2 },
        ],
      },
    ],
    tags: expect.arrayContaining([
      { key: "spanwheel.outcome", type: "string", value: "failed" },
      { key: "otel.status_code", type: "string", value: "OK" },
      { key: "span.kind", type: "string", value: "client" },
      { key: "list", type: "string", value: '[1,"a"]' },
      { key: "share", type: "float64", value: 0.5 },
    ]),
  });
  expect((await data(`/api/traces/${plain.traceId.slice(16)}`))[0].traceID).toBe(plain.traceId);
});

test.each([
  [{}, ["vague", "bad", "good"]],
  [{ operation: "", tags: "", minDuration: "", limit: 0 }, ["vague", "bad", "good"]],
  [{ limit: 2 }, ["vague", "bad"]],
  [{ operation: "execute_tool pay" }, ["bad", "good"]],
  [{ operation: "EXECUTE_TOOL PAY" }, []],
  [{ service: ODD_SERVICE, operation: 'GET "50%_!"', ...tagged({ error: true }) }, ["plain"]],
  [tagged({ "spanwheel.outcome": "failed" }), ["bad"]],
  [tagged({ "spanwheel.outcome": "unknown" }), ["vague"]],
  [{ operation: "invoke_agent", ...tagged({ "spanwheel.outcome": "ok" }) }, ["vague", "bad", "good"]],
  [{ operation: "invoke_agent", ...tagged({ "spanwheel.outcome": "failed" }) }, []],
  [tagged({ "spanwheel.outcome": "ok", "gen_ai.tool.name": "pay" }), ["good"]],
  [tagged({ "host.name": "h1", try: "2" }), ["bad"]],
  [{ minDuration: "1.5s" }, ["bad"]],
  [{ minDuration: "1s501ms" }, []],
  [{ maxDuration: "9999us" }, []],
  [{ start: micros(100), end: micros(100) }, ["bad"]],
  [{ start: micros(2 * HOUR) }, ["vague"]],
  [{ start: micros(HOUR), end: micros(2 * HOUR) }, []],
])("search for %j", async (parameters, found) => {
  expect(await search(parameters)).toEqual(found);
});

test("dependencies count calls between services in the period", async () => {
  expect(await data(`/api/dependencies?endTs=${START_MS + HOUR}&lookback=${HOUR}`)).toEqual([
    { parent: "gateway", child: "shop", callCount: 1 },
  ]);
  expect(await data(`/api/dependencies?endTs=${START_MS + HOUR}&lookback=1000`)).toEqual([]);
});

test.each([
  ["/api/traces", 400, "service"],
  ["/api/traces?service=shop&tags=a%3Db", 400, "JSON object"],
  ["/api/traces?service=shop&minDuration=5", 400, "with its unit"],
  ["/api/traces?service=shop&start=yesterday", 400, "start"],
  ["/api/traces/xyz", 400, "hex digits"],
  ["/api/traces/abc", 404, "no span"],
])("%s is refused in Jaeger's form", async (path, code, words) => {
  const response = await client.request(path);
  expect(response.status).toBe(code);
  expect(await response.json()).toMatchObject({ data: null, errors: [{ code, msg: expect.stringContaining(words) }] });
});

test("a bound key sees its agent's spans only, and a key without `read` none", async () => {
  const clerk = await keyed("clerk");
  expect(await data("/api/services", clerk)).toEqual(["shop"]);
  expect(await data("/api/services/shop/operations", clerk)).toEqual(["execute_tool pay", "invoke_agent"]);
  expect(await search({}, clerk)).toEqual(["bad", "good"]);
  expect(await search({ service: "gateway" }, clerk)).toEqual([]);
  expect(await data(`/api/dependencies?endTs=${START_MS + HOUR}`, clerk)).toEqual([]);
  expect(JSON.stringify(await data(`/api/traces/${bad.traceId}`, clerk))).not.toContain("gateway");
  expect((await clerk.request(`/api/traces/${vague.traceId}`)).status).toBe(404);
  expect((await (await keyed(undefined, ["ingest"])).request("/api/services")).status).toBe(403);
});

test("a new rule changes what an outcome finds", async () => {
  await client.call("/v1/rules", { type: "returned", tool: "look_up" });
  await service.settled();
  expect(await search(tagged({ "spanwheel.outcome": "unknown" }))).toEqual([]);
  expect(await search({ operation: "execute_tool look_up", ...tagged({ "spanwheel.outcome": "ok" }) })).toEqual([
    "vague",
  ]);
});
