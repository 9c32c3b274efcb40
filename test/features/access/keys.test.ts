import { request } from "undici";
import { afterEach, describe, expect, test } from "vitest";
import { makeKey } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { ERROR, otlpJson, spansIn, trace } from "../../support/spans.ts";

let service: TestService;
afterEach(() => service.close());

/** undici, unlike fetch, sends any Host and Origin. */
async function statuses(headers = {}) {
  const call = async (path: string, options = {}) => {
    const response = await request(service.url + path, {
      headers: { "content-type": "application/json", ...headers },
      ...options,
    });
    await response.body.dump();
    return response.statusCode;
  };
  return {
    ingest: await call("/v1/traces", { method: "POST", body: "{}" }),
    read: await call("/v1/trajectories"),
    health: await call("/healthz"),
  };
}
const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
const newKey = (scopes: string[], agent?: string) => makeKey(service.store, { scopes, agent } as never);

describe("on loopback", () => {
  test("all is open until the first key, and ingest after it, even once that key is revoked", async () => {
    service = await startTestService();
    expect(await statuses()).toEqual({ ingest: 200, read: 200, health: 200 });
    const { id, key } = await newKey(["read"]);
    expect(await statuses()).toEqual({ ingest: 200, read: 401, health: 200 });
    expect(await statuses(bearer("undefined"))).toEqual({ ingest: 200, read: 401, health: 200 });
    expect(await statuses(bearer(key))).toEqual({ ingest: 403, read: 200, health: 200 });
    await service.store.keys.revoke(id);
    expect(await statuses(bearer(key))).toEqual({ ingest: 401, read: 401, health: 200 });
    expect(await statuses()).toEqual({ ingest: 200, read: 401, health: 200 });
  });

  test("a foreign Host or Origin, or a forwarding header, gets no exception", async () => {
    service = await startTestService();
    const foreign = [
      { host: "rebound.example" },
      { host: "127.0.0.1.rebound.example" },
      { origin: "https://page.example" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
      { "x-forwarded-for": "127.0.0.1" },
      { forwarded: "for=127.0.0.1" },
    ];
    for (const headers of foreign)
      expect(await statuses(headers), JSON.stringify(headers)).toEqual({ ingest: 401, read: 401, health: 200 });
    expect(await statuses({ origin: service.url })).toEqual({ ingest: 200, read: 200, health: 200 });
  });

  test("--require-keys ends both exceptions", async () => {
    service = await startTestService({ requireKeys: true });
    expect(await statuses()).toEqual({ ingest: 401, read: 401, health: 200 });
    expect(await statuses(bearer((await newKey(["ingest"])).key))).toEqual({ ingest: 200, read: 403, health: 200 });
  });
});

test("a key bound to one agent neither reads nor alters another's turns", async () => {
  service = await startTestService();
  const mine = clientOf(service.url, (await newKey(["ingest", "read"], "mine")).key);
  const admin = clientOf(service.url, (await newKey(["ingest", "read"])).key);
  const { agent, tool, traceId } = trace();
  await admin.send([agent(1, null, { "gen_ai.agent.name": "theirs" }), tool(2, 1, "t")]);
  const [theirs] = await admin.trajectories();

  expect((await mine.get("/v1/trajectories")).items).toEqual([]);
  expect((await mine.get("/v1/stats/tools")).items).toEqual([]);
  expect((await mine.request("/v1/stats/tools?agent=theirs")).status).toBe(403);
  expect((await mine.request(`/v1/trajectories/${theirs.id}`)).status).toBe(404);
  expect((await mine.request(`/v1/traces/${traceId}`)).status).toBe(404);

  const planted = tool(3, 1, "planted", { "gen_ai.agent.name": "theirs" }, { status: ERROR });
  expect((await mine.post("/v1/traces", otlpJson([planted], { "spanwheel.agent": "theirs" }))).status).toBe(403);
  await mine.send([planted]);
  await service.settled();
  expect(await admin.trajectories("agent=theirs")).toEqual([theirs]);
  expect(await mine.trajectories()).toMatchObject([{ agent: "mine", tool_calls: [{ name: "planted" }] }]);
  expect(spansIn(await mine.get(`/v1/traces/${traceId}`))).toEqual([planted]);
});
