// One turn through a real Collector into a real Jaeger and Spanwheel, whose answers are then compared.
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { removeFolder, startTestService, type TestService, temporaryFolder } from "../support/service.ts";
import { attributes, messages, OK, result, START_MS, spanId, trace, usage } from "../support/spans.ts";
import { BUILD_TIMEOUT_MS } from "./support/builds.ts";
import { otherClient, startCollector, startJaeger } from "./support/programs.ts";

const HOUR = 3_600_000;
const folder = temporaryFolder();
const [turn, direct] = [trace(), trace()];
let spanwheel: TestService;
let jaeger: Awaited<ReturnType<typeof startJaeger>>;
let collector: Awaited<ReturnType<typeof startCollector>>;

const both = (path: string) => Promise.all([spanwheel, jaeger].map(async ({ get }) => (await get(path)).data ?? []));

/** Leaves out what the two may differ in: order, process ids, and the tags that only Spanwheel can derive. */
function comparable({ spans, processes }) {
  const sorted = (tags) =>
    (tags ?? [])
      .filter(({ key }) => !key.startsWith("spanwheel.outcome"))
      .toSorted((a, b) => a.key.localeCompare(b.key));
  return spans
    .map(({ traceID, spanID, operationName, startTime, duration, references, tags, logs, processID }) => ({
      shape: {
        traceID,
        spanID,
        operationName,
        startTime,
        duration,
        references,
        service: processes[processID].serviceName,
      },
      tags: sorted(tags),
      processTags: sorted(processes[processID].tags),
      logs: logs.map(({ timestamp, fields }) => ({ timestamp, fields: sorted(fields) })),
    }))
    .sort((a, b) => a.shape.spanID.localeCompare(b.shape.spanID));
}

beforeAll(async () => {
  [spanwheel, jaeger] = [await startTestService(), await startJaeger(folder)];
  collector = await startCollector(folder, { SPANWHEEL_URL: spanwheel.url, JAEGER_OTLP_URL: jaeger.otlpUrl });
  const said = { "gen_ai.input.messages": messages("user", "Refund my quokka") };
  await collector.send([turn.span(1, null, "POST /chat", {}, { duration: 2000, kind: 2 })], {
    "service.name": "gateway",
  });
  await collector.send(
    [
      turn.agent(2, 1, said, { duration: 1500, status: OK }),
      turn.model(3, 2, { ...said, ...usage(740, 56) }, { duration: 400, kind: 3 }),
      turn.tool(4, 2, "refund", result({ error: "no quokka" }), { status: { code: 2, message: "no quokka" } }),
    ],
    { "service.name": "shop", "service.version": "1.2" },
  );
  const counts = async () => (await both(`/api/traces/${turn.traceId}`)).map(([{ spans }]) => spans.length);
  await vi.waitFor(async () => expect(await counts()).toEqual([4, 4]), { timeout: 60_000, interval: 200 });
  await spanwheel.settled();
}, BUILD_TIMEOUT_MS);

afterAll(async () => {
  await collector?.stop();
  await Promise.all([jaeger?.stop(), spanwheel?.close()]);
  removeFolder(folder);
});

test("the turn shows in both, with its content in Spanwheel alone", async () => {
  expect(await spanwheel.trajectories()).toMatchObject([
    { input: "Refund my quokka", outcome: "ok", tool_calls: [{ name: "refund", outcome: "failed" }] },
  ]);
  const [[ours], [theirs]] = await both(`/api/traces/${turn.traceId}`);
  expect(JSON.stringify(ours)).toContain("quokka");
  expect(JSON.stringify(theirs)).not.toContain("quokka");
  const withAtLeastItsTags = comparable(theirs).map((span) => ({ ...span, tags: expect.arrayContaining(span.tags) }));
  expect(comparable(ours)).toEqual(withAtLeastItsTags);
});

test.each([
  ["/api/services", ["gateway", "shop"]],
  ["/api/services/shop/operations", ["chat m", "execute_tool refund", "invoke_agent"]],
  ["/api/services/nothing/operations", []],
  [
    `/api/dependencies?endTs=${START_MS + HOUR}&lookback=${2 * HOUR}`,
    [{ parent: "gateway", child: "shop", callCount: 1 }],
  ],
  [`/api/dependencies?endTs=${START_MS - HOUR}&lookback=${HOUR}`, []],
])("both answer %s alike", async (path, expected) => {
  const [ours, theirs] = await both(path);
  // Jaeger's memory store also lists a service's calls to itself.
  const betweenServices = theirs.filter(({ parent, child }) => !parent || parent !== child);
  expect([ours.toSorted(), betweenServices.toSorted()]).toEqual([expected, expected]);
});

test.each([
  [{}, true],
  [{ service: "gateway" }, true],
  [{ operation: "execute_tool refund" }, true],
  [{ operation: "POST /chat" }, false],
  [{ tags: '{"error":"true"}' }, true],
  [{ tags: '{"error":"true"}', operation: "chat m" }, false],
  [{ tags: '{"gen_ai.usage.input_tokens":"740","service.version":"1.2"}' }, true],
  [{ tags: '{"gen_ai.usage.input_tokens":"740","gen_ai.tool.name":"refund"}' }, false],
  [{ minDuration: "1.5s" }, true],
  [{ minDuration: "1.6s" }, false],
  [{ maxDuration: "10ms" }, true],
  [{ maxDuration: "9ms" }, false],
  [{ start: (START_MS + 60_000) * 1000 }, false],
  [{ end: (START_MS - 60_000) * 1000 }, false],
])("both search for %j alike", async (parameters, isFound) => {
  const range = { start: (START_MS - HOUR) * 1000, end: (START_MS + HOUR) * 1000 };
  const answers = await both(
    `/api/traces?${new URLSearchParams({ service: "shop", limit: 20, ...range, ...parameters })}`,
  );
  const expected = isFound ? [[turn.traceId, 4]] : [];
  expect(answers.map((traces) => traces.map(({ traceID, spans }) => [traceID, spans.length]))).toEqual([
    expected,
    expected,
  ]);
});

test.each([
  ["/api/traces", 400],
  ["/api/traces?service=shop&minDuration=5", 400],
  ["/api/traces/xyz", 400],
  [`/api/traces/${"1".repeat(32)}`, 404],
])("both refuse %s alike", async (path, code) => {
  for (const { request } of [spanwheel, jaeger]) {
    const response = await request(path);
    expect([response.status, await response.json()]).toMatchObject([code, { data: null, errors: [{ code }] }]);
  }
});

test("a span sent whole to both comes back with the same tags, logs and references", async () => {
  const values = { text: "größe 📏", whole: 7, share: 0.25, flag: false, list: ["a", 1], table: { a: true } };
  const spans = [
    direct.span(1, null, "root", {}, { duration: 100, kind: 1, status: OK }),
    direct.span(2, 1, "child", values, {
      kind: 4,
      status: { code: 2, message: "refused" },
      events: [{ name: "retry", timeUnixNano: `${START_MS + 5}000000`, attributes: attributes(values) }],
      links: [{ traceId: turn.traceId, spanId: spanId(2) }],
    }),
  ];
  const resource = { "service.name": "shop", "host.name": "h1" };
  await Promise.all([spanwheel, otherClient(jaeger.otlpUrl)].map(({ send }) => send(spans, resource)));
  const [[ours], [theirs]] = await both(`/api/traces/${direct.traceId}`);
  expect(comparable(ours)).toEqual(comparable(theirs));
});
