import { expect, onTestFinished, test, vi } from "vitest";
import { PolicySettings } from "../../src/model/content-policy.ts";
import { spanwheel, spanwheelJson } from "../support/cli.ts";
import { makeKey } from "../support/operator.ts";
import { clientOf, startTestService } from "../support/service.ts";
import { messages, otlpJson, result, trace } from "../support/spans.ts";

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

/** Enough that a reader does not wait for the index. */
const fallBehind = (service) => service.send([trace().agent(1, null, { "spanwheel.agent": "other", ...padding(1) })]);

test("while the index is behind, statistics say so, a bound key learns no more, and an export waits", async () => {
  const service = await start({ background: false });
  const said = {
    "gen_ai.input.messages": messages("user", "a needle"),
    "gen_ai.output.messages": messages("assistant", "ok"),
  };
  await service.send([trace().agent(1, null, said)]);
  await fallBehind(service);
  for (const path of ["/v1/stats/tools", "/v1/stats/overview"])
    expect(await service.get(`${path}?q=needle`)).toMatchObject({ search_behind: 2 });
  const bound = clientOf(service.url, (await makeKey(service.store, { scopes: ["read"], agent: "test" })).key);
  expect(await bound.get("/v1/trajectories?q=needle")).toMatchObject({ search_behind: 1 });
  expect(await bound.get("/v1/exports/atif/manifest?q=needle")).toMatchObject({ turns_read: 1 });
});

test.each(["trace_id", "run_id"])(
  "feedback by %s comes under its turn's policy before that is indexed",
  async (target) => {
    const service = await start({ background: false });
    await service.store.policies.set({ ...PolicySettings.parse({ content: "drop" }), agent: "test" }, "test");
    const [dropping, keeping] = [trace(), trace()];
    await service.send([
      dropping.agent(1, null, { "spanwheel.run.id": dropping.traceId }),
      keeping.agent(1, null, { "spanwheel.run.id": keeping.traceId, "spanwheel.agent": "other" }),
    ]);
    await fallBehind(service);
    const commentOn = async ({ traceId }) =>
      (await service.call("/v1/feedback", { [target]: traceId, source: "user", score: 1, comment: "private" })).comment;
    expect([await commentOn(dropping), await commentOn(keeping)]).toEqual([null, "private"]);
  },
);

test("erasing a user whose trace has just got another span still takes the rest of their conversation", async () => {
  const service = await start({ background: false });
  const [named, unnamed] = [trace(), trace()];
  const conversation = { "gen_ai.conversation.id": "c" };
  await service.send([
    named.agent(1, null, { ...conversation, "user.id": "ann" }),
    unnamed.agent(1, null, conversation),
  ]);
  await service.settled();
  await service.send([named.tool(2, 1, "t")]);
  const erased = await service.store.erasure.erase({ type: "user", id: "ann" }, "test", {
    deriveUnread: service.settled,
  });
  expect(erased.traces).toBe(2);
  expect((await service.get("/v1/trajectories")).items).toEqual([]);
});

test("a trace is not given up for a failure that passes", async () => {
  const service = await start({ background: false });
  await service.send([trace().agent(1, null)]);
  vi.spyOn(service.store.traces, "readPacked").mockRejectedValueOnce(new Error("the thread stopped"));
  const [{ derivation_error, complete }] = (await service.get("/v1/trajectories")).items;
  expect([derivation_error, complete]).toEqual([undefined, true]);
});
