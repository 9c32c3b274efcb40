import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startTestService, type TestService } from "../support/service.ts";

const ROOT = join(import.meta.dirname, "../fixtures/coding-agents/two-turns");
const FILES = readdirSync(ROOT).filter((file) => file.endsWith(".gz"));

const read = (file: string) => JSON.parse(gunzipSync(readFileSync(join(ROOT, file))).toString());

async function turnsAfter(service: TestService, conversation: string, requests: object[]) {
  for (const request of requests) await service.call("resourceLogs" in request ? "/v1/logs" : "/v1/traces", request);
  await service.settled();
  return service.trajectories(`conversation_id=${conversation}`);
}

const judged = ({ outcome, usage, cost_usd, model_calls, tool_calls }) => ({
  ...{ outcome, usage, cost_usd, model_calls: model_calls.length },
  tool_calls: tool_calls.map(({ name, outcome, exit_code }) => [name, outcome, exit_code]),
});

let services: TestService[];

beforeAll(async () => {
  services = await Promise.all([0, 1, 2].map(() => startTestService()));
  const policy = { method: "PUT", headers: { "content-type": "application/json" }, body: '{"content": "drop"}' };
  expect((await services[2].request("/v1/content-policies/*", policy)).ok).toBe(true);
});
afterAll(() => Promise.all(services.map((service) => service.close())));

describe.each(FILES)("%s", (file) => {
  test("gives its turns in either order and when sent twice, and their verdicts with content dropped", async () => {
    const { conversation_id, turns, requests } = read(file);
    const [inOrder, reversed, dropped] = await Promise.all(
      [requests, [...requests.toReversed(), ...requests], requests].map((sent, at) =>
        turnsAfter(services[at], conversation_id, sent),
      ),
    );
    expect(inOrder).toMatchObject(turns);
    expect(inOrder.map(({ complete, model_calls }) => [complete, model_calls.length])).toEqual([
      [true, file.startsWith("opencode") ? 5 : 4],
      [true, 1],
    ]);
    expect(reversed).toEqual(inOrder);
    expect(dropped.map(judged)).toEqual(inOrder.map(judged));
    for (const { trace_id } of dropped)
      expect(await (await services[2].request(`/v1/traces/${trace_id}`)).text()).not.toMatch(
        /the build|build-ok|missing\.conf|nothing else/i,
      );
  });
});

test("no other turn is made", async () => {
  expect((await services[0].get("/v1/trajectories")).total).toBe(2 * FILES.length);
});
