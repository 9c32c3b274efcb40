import { expect, onTestFinished, test } from "vitest";
import { startTestService } from "../../support/service.ts";
import { capturesIn, loadCapture, outcomesOf, turnsInAnyOrder } from "./captures.ts";

test.each(capturesIn("diagnostics-otel"))("%s", (name) => {
  const { requests, expected } = loadCapture("diagnostics-otel", name);
  const turns = turnsInAnyOrder(requests);
  expect(turns).toMatchObject(
    expected.turns.map((want) => ({
      trace_id: want.trace_id,
      dialect: "diagnostics-otel",
      agent: "openclaw",
      complete: true,
      outcome: want.model_calls_failed.stated > 0 ? "failed" : "unknown",
      usage: null,
      model_calls: { length: want.model_calls },
    })),
  );
  const listed = ({ tool_calls }) => tool_calls.filter(({ seen_in }) => seen_in !== "nowhere");
  expect(turns.map(outcomesOf)).toEqual(
    expected.turns.map((want) => listed(want).map(({ name, stated }) => `${name} ${stated}`)),
  );
});

test("a run and a command that were open when the gateway stopped are cut off", () => {
  expect(turnsInAnyOrder(loadCapture("diagnostics-otel", "v2026.4-interrupted").requests)).toMatchObject([
    { evidence: "cut_off", channel: "webchat", tool_calls: [{ evidence: "cut_off" }] },
  ]);
});

async function serviceWith(name: string) {
  const service = await startTestService();
  onTestFinished(() => service.close());
  const { bodies, expected } = loadCapture("diagnostics-otel", name);
  for (const body of bodies) {
    const headers = { "content-type": "application/x-protobuf" };
    expect((await service.request("/v1/traces", { method: "POST", headers, body })).status).toBe(200);
  }
  await service.settled();
  return { service, expected };
}

test("a liveness warning with error status is kept, but is in no list of turns and no failure count", async () => {
  const { service, expected } = await serviceWith("v2026.4-no-tool");
  const { trace_id } = expected.other_traces.find(({ spans }) => spans.includes("openclaw.liveness.warning"));
  expect(JSON.stringify(await service.get(`/v1/traces/${trace_id}`))).toContain("event_loop_delay");
  expect(await service.trajectories()).toMatchObject([{ trace_id: expected.turns[0].trace_id }]);
  expect(await service.store.stats.totals(["turn"], {})).toMatchObject([{ label: "unknown", count: 1 }]);
});

test("spans without content read as not captured, rather than as empty", async () => {
  const { service } = await serviceWith("v2026.9-tools");
  expect(await service.trajectories()).toMatchObject([
    {
      input: null,
      output: null,
      system_prompt: null,
      tools: null,
      model_calls: Array(5).fill({ output: null, usage: null, tool_call_ids: null }),
      tool_calls: Array(4).fill({ arguments: null, result: null, call_id: null }),
    },
  ]);
});
