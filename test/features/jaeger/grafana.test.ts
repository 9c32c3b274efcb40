// Requests as Grafana's data source makes them.
import { posix } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestService, type TestService } from "../../support/service.ts";
import { otlpJson, START_MS, trace } from "../../support/spans.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

test.each(["team/shop", "/api/v2/", "https://pay.example/x", "a/operations", "ü/".repeat(200)])(
  "the service %# is found by its name, escaped or joined into the path",
  async (name) => {
    const operation = `GET ${name.length}`;
    await service.send([trace().span(1, null, operation)], { "service.name": name });
    await service.settled();
    const listed = (await service.get("/api/services")).data.find((one) => one.startsWith(name.slice(0, 200)));
    for (const written of [encodeURIComponent(name), encodeURI(listed)]) {
      expect((await service.get(posix.join("/api/services", written, "operations"))).data).toEqual([operation]);
    }
    expect((await service.get(`/api/traces?${new URLSearchParams({ service: name })}`)).total).toBe(1);
  },
);

test("the dependency graph counts every call of a busy period, and has no error", { timeout: 120_000 }, async () => {
  // Spans are indexed by the hour, so each of these stands for a trace.
  const hours = 20_001;
  const { span } = trace();
  const calls = Array.from({ length: hours }, (_, hour) => span(hour + 2, 1, "pay", {}, { start: -hour * 3_600_000 }));
  const resourceSpans = [
    otlpJson([span(1, null, "POST")], { "service.name": "gate/way" }),
    otlpJson(calls, { "service.name": "till" }),
  ].flatMap((request) => request.resourceSpans);
  await service.call("/v1/traces", { resourceSpans });
  await service.settled();
  expect(await service.get(`/api/dependencies?endTs=${START_MS + 1000}&lookback=${START_MS}`)).toMatchObject({
    data: [{ parent: "gate/way", child: "till", callCount: hours }],
    errors: null,
  });
});
