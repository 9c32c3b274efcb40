import { afterAll, beforeAll, expect, test } from "vitest";
import { pathSegment } from "../../src/model/names.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { trace } from "../support/spans.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

const NAMES = [
  "team/shop",
  "/a//b/",
  "100%",
  "%2F",
  "a?b#c;d",
  "shop.js",
  ".",
  "..",
  "../x",
  "a\\b",
  "語/".repeat(200),
];

test.each(NAMES)("the agent %#, named by its spans, has its routes, and so has a task of that name", async (sent) => {
  const { agent, traceId } = trace();
  await service.send([agent(1, null)], { "service.name": sent });
  await service.settled();
  const [{ agent: name }] = (await service.get(`/v1/trajectories?trace_id=${traceId}`)).items;
  const path = `/v1/agents/${pathSegment(name)}`;
  for (const route of ["release", "releases", "status", "cycles", "lessons", "memories", "loop-settings"]) {
    expect([route, (await service.request(`${path}/${route}`)).status]).toEqual([route, 200]);
  }
  const id = name.slice(0, 128);
  await service.call(`${path}/tasks`, { tasks: [{ id, input: "hello" }] });
  expect(await service.store.tasks.list(name)).toMatchObject([{ id }]);
  expect(await service.get(`${path}/tasks/${pathSegment(id)}`)).toMatchObject({ id });
});
