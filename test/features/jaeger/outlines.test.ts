import { sql } from "kysely";
import { afterEach, beforeEach, expect, test } from "vitest";
import { SEARCH_LIMITS } from "../../../src/features/jaeger/index.ts";
import { openEngine } from "../../../src/storage/index.ts";
import { locationOf } from "../../support/location.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { result, trace } from "../../support/spans.ts";

let service: TestService;
let traceIds: string[];

// Ten turns, of which the oldest alone has a failure.
beforeEach(async () => {
  service = await startTestService();
  const traces = Array.from({ length: 10 }, () => trace());
  traceIds = traces.map(({ traceId }) => traceId);
  await service.send(
    traces.flatMap(({ agent, tool }, start) => [
      agent(1, null, { number: start }, { start }),
      tool(2, 1, `t${start}`, result({ ok: start > 0 }), { start }),
    ]),
  );
});
afterEach(() => service.close());

const USUAL_LIMITS = { ...SEARCH_LIMITS };
afterEach(() => void Object.assign(SEARCH_LIMITS, USUAL_LIMITS));

function search(tags: object, limits: object) {
  Object.assign(SEARCH_LIMITS, limits);
  return service.get(`/api/traces?service=test&tags=${JSON.stringify(tags)}`);
}

async function change(statement: string) {
  await using engine = await openEngine(locationOf(service.data));
  await sql.raw(statement).execute(engine.writer);
}

test.each([{ scanned: 3 }, { found: 3 }, { bytes: 1 }])("a search cut short by %j says so", async (limits) => {
  await expect(search({ number: "0" }, limits)).rejects.toThrow("narrow the range");
  expect(await search({ number: "9" }, limits)).toMatchObject({
    data: [{ traceID: traceIds[9] }],
    errors: [{ msg: expect.stringContaining("limit") }],
  });
});

test("an outcome is found without opening the traces that lack it", async () => {
  const { data, errors } = await search({ "spanwheel.outcome": "failed" }, { found: 1 });
  expect([data.map(({ traceID }) => traceID), errors]).toEqual([[traceIds[0]], null]);
});

test("a trace of many spans is found once, by any of them", async () => {
  const { span, traceId } = trace();
  await service.send(
    Array.from({ length: 1200 }, (_, index) => span(index + 1, null, `s${index}`)),
    { "service.name": "big" },
  );
  for (const operation of ["", "s0", "s1199"]) {
    const { data } = await service.get(`/api/traces?service=big&operation=${operation}`);
    expect(data.map(({ traceID }) => traceID)).toEqual([traceId]);
  }
});

test("outlines are rebuilt from spans", async () => {
  const before = await service.get("/api/traces?service=test");
  await change("delete from trace_sections");
  expect((await service.get("/api/services")).data).toEqual([]);
  await service.store.rules.invalidate();
  await service.settled();
  expect(await service.get("/api/traces?service=test")).toEqual(before);
});

test("an erased trace leaves no name behind", async () => {
  await change(`delete from traces where trace_id != '${traceIds[3]}'`);
  expect((await service.get("/api/services/test/operations")).data).toEqual(["execute_tool t3", "invoke_agent"]);
  await change("delete from traces");
  expect((await service.get("/api/services")).data).toEqual([]);
});
