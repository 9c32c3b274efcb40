import { expect, onTestFinished, test } from "vitest";
import { spanwheel, spanwheelJson } from "../support/cli.ts";
import { clientOf, startTestService } from "../support/service.ts";
import { otlpJson, result, trace } from "../support/spans.ts";

/** Its `send` leaves all indexing to the service. */
async function start(options = {}) {
  const service = await startTestService(options);
  onTestFinished(service.close);
  return { ...service, ...clientOf(service.url) };
}

const padding = (megabytes: number) => ({ padding: "x".repeat(megabytes * 2 ** 20) });

test("a reader sees at once what was just sent, a running turn's text included", async () => {
  const service = await start({ background: false });
  const { tool } = trace();
  await service.send(Array.from({ length: 40 }, (_, at) => tool(at + 2, 1, "t")));
  expect((await service.get("/v1/stats/tools")).items).toMatchObject([{ calls: 40 }]);
  await service.send([tool(50, 1, "t", result("a needle"))]);
  expect(await service.get("/v1/trajectories?q=needle")).toMatchObject({
    items: [{ complete: false, tool_outcomes: { unknown: 41 } }],
    search_behind: 0,
  });
});

test("while the index is far behind, search says so and senders are told to retry", async () => {
  const service = await start({ background: false });
  await service.send([trace().agent(1, null, padding(25))]);
  const late = otlpJson([trace().agent(1, null)]);
  const refused = await service.post("/v1/traces", late);
  expect([refused.status, await refused.text()]).toEqual([503, expect.stringContaining("the index is behind")]);
  expect(await service.get("/v1/trajectories?q=x")).toMatchObject({ items: [], search_behind: 1 });
  const { stdout } = await spanwheel(["trajectories", "list", "--search", "x", "--url", service.url]);
  expect(stdout).toContain("Search is behind: it lacks some text of 1 trace.");

  expect(await (await service.request("/metrics")).text()).toMatch(/spanwheel_index_backlog_bytes 262\d{5}\n/);

  // With no spans arriving, a command on the folder does the indexing itself.
  expect((await spanwheelJson(["trajectories", "list", "--data", service.data])).items).toHaveLength(1);
  expect((await service.post("/v1/traces", late)).status).toBe(200);
  expect((await service.get("/v1/trajectories")).items).toHaveLength(2);
});

test("a large trace is indexed beside the others, and each read of it shows its latest spans", async () => {
  const service = await start();
  const { agent, tool } = trace();
  const listed = async () => (await service.get("/v1/trajectories")).items;
  await service.send([tool(2, 1, "t", padding(9))]);
  await expect.poll(listed).toMatchObject([{ complete: false }]);
  const [{ id }] = await listed();
  expect((await service.get(`/v1/trajectories/${id}/steps`)).total).toBe(1);

  await service.send([tool(3, 1, "t"), agent(1, null)]);
  expect(await service.get(`/v1/trajectories/${id}`)).toMatchObject({ complete: true, tool_calls: [{}, {}] });
  await expect.poll(listed).toMatchObject([{ complete: true, tool_outcomes: { unknown: 2 } }]);
});
