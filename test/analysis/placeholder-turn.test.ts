import { expect, onTestFinished, test, vi } from "vitest";
import { spanwheel, spanwheelJson } from "../support/cli.ts";
import { startTestService } from "../support/service.ts";
import { spansIn, trace } from "../support/spans.ts";

const fault = vi.hoisted(() => ({ isOn: true }));
// Deriving calls this for every turn.
vi.mock("../../src/model/release.ts", async (original) => {
  const real = await original<typeof import("../../src/model/release.ts")>();
  const digestInPrompt: typeof real.digestInPrompt = (prompt) => {
    if (fault.isOn) throw new TypeError("a dialect tripped");
    return real.digestInPrompt(prompt);
  };
  return { ...real, digestInPrompt };
});

test("a trace whose deriving throws is listed with the error, opens, and becomes its turn once that is mended", async () => {
  const service = await startTestService({ background: false });
  onTestFinished(service.close);
  const { agent, span, tool, traceId } = trace();
  await service.send([tool(3, 2, "t")]);
  await service.send([span(1, null, "POST"), agent(2, 1, { "user.id": "ann" })]);
  await service.settled();

  const { items } = await service.get("/v1/trajectories");
  const derivation_error = "a dialect tripped";
  expect(items).toMatchObject([
    { trace_id: traceId, agent: "test", user_id: "ann", outcome: "unknown", derivation_error },
  ]);
  const [{ id }] = items;
  const turn = await service.get(`/v1/trajectories/${id}`);
  expect(turn).toMatchObject({ evidence: "not_derived", error: derivation_error });
  const shown = await spanwheel(["trajectories", "show", id, "--url", service.url]);
  expect(shown.stdout).toMatch(/error: a dialect tripped\nspans: .*trajectories spans/);
  expect((await service.get("/v1/stats/overview")).turns).toEqual({ ok: 0, failed: 0, unknown: 1 });
  expect(spansIn(await service.get(`/v1/traces/${traceId}`))).toHaveLength(3);
  expect((await service.get(`/api/traces/${traceId}`)).data[0].spans).toHaveLength(3);
  expect((await spanwheel(["trajectories", "list", "--data", service.data])).stdout).toContain(derivation_error);
  expect(spansIn(await spanwheelJson(["trajectories", "spans", id, "--data", service.data]))).toHaveLength(3);

  fault.isOn = false;
  await service.store.rules.invalidate();
  await service.settled();
  const mended = await service.trajectories();
  expect(mended).toMatchObject([{ complete: true, tool_calls: [{ name: "t" }] }]);
  expect(await service.get(`/v1/trajectories/${id}`)).toEqual(mended[0]);
});
