import { afterAll, beforeAll, expect, test } from "vitest";
import { signedInOperator } from "../support/operator.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { otlpJson, trace } from "../support/spans.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;

beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
});
afterAll(() => service.close());

test("every route of our own refuses a query parameter that it does not know, by name", async () => {
  const { paths } = await op.get("/openapi.json");
  const ours = Object.keys(paths).filter((path) => !/^\/(api\/|v1\/(traces|logs|metrics)$)/.test(path));
  expect(ours.length).toBeGreaterThan(40);
  for (const path of ours) {
    for (const method of Object.keys(paths[path])) {
      const response = await op.request(`${path.replace(/\{\w+\}/g, "x")}?usr=x`, { method: method.toUpperCase() });
      expect([response.status, (await response.json()).message], `${method} ${path}`).toEqual([
        400,
        expect.stringContaining('unknown query parameter "usr"'),
      ]);
    }
  }
});

test("the refusal says what the route takes, and a known parameter may be blank", async () => {
  expect((await (await op.request("/v1/trajectories?user=")).json()).message).toMatch(/"user".* user_id, /);
  expect((await op.request("/v1/trajectories?agent=&limit=5")).status).toBe(200);
});

test("OTLP's and Jaeger's routes take any, and a missing route is still missing", async () => {
  expect((await service.post("/v1/traces?tenant=a", otlpJson([trace().agent(1, null)]))).status).toBe(200);
  expect((await op.request("/api/traces?service=test&lookback=1h&prettyPrint=true")).status).toBe(200);
  expect((await op.post("/v1/nothing?x=1", {})).status).toBe(404);
});

test("turns are filtered by user, model and prompt hash", async () => {
  const [ann, bob] = ["ann", "ann b"].map((user) => {
    const { agent, model, traceId } = trace();
    const labels = { "user.id": user, "spanwheel.prompt.hash": `hash of ${user}` };
    return { traceId, spans: [agent(1, null, labels), model(2, 1, { "gen_ai.request.model": `for ${user}` })] };
  });
  await service.send([...ann.spans, ...bob.spans]);
  const found = async (query: string) => (await op.trajectories(query)).map(({ trace_id }) => trace_id);
  expect(await found("user_id=ann")).toEqual([ann.traceId]);
  expect(await found("model=for+ann+b")).toEqual([bob.traceId]);
  expect(await found("prompt_hash=hash+of+ann")).toEqual([ann.traceId]);
  expect(await found("user_id=ann&model=for+ann+b")).toEqual([]);
});
