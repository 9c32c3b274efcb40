import { afterAll, expect, test } from "vitest";
import { startTestService } from "../support/service.ts";

const service = await startTestService({ jaegerUrl: "http://127.0.0.1:1" });
afterAll(() => service.close());

test("the settings name the other tools", async () => {
  expect(await service.get("/v1/settings")).toMatchObject({
    demo: false,
    jaeger_url: "http://127.0.0.1:1",
    grafana_url: null,
  });
});

test.each(["/v1/nope", "/v1", "//v1/nope", "/api/nope", "/robots.txt", "/assets/gone.js"])(
  "%s is not answered with the page",
  async (path) => {
    const response = await service.request(path);
    expect([response.status, (await response.json()).message]).toEqual([404, expect.stringContaining("no such route")]);
  },
);

test("no file outside the UI's assets is served", async () => {
  expect((await service.request("/assets/..%2f..%2f..%2fpackage.json")).status).toBe(400);
});
