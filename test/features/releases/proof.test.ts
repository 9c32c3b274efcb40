import { afterAll, beforeAll, expect, test } from "vitest";
import { releaseBlock } from "../../../src/model/release.ts";
import { signedInOperator } from "../../support/operator.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { ERROR, OK, START_MS, trace } from "../../support/spans.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
});
afterAll(() => service.close());

/** Records a turn that starts `later` ms from now, and returns its release as the list has it. */
async function releaseOfTurn(agent: string, values: object, { later = 1, status = OK } = {}) {
  const makers = trace();
  const start = Date.now() - START_MS + later;
  await service.send([
    makers.agent(1, null, { "spanwheel.agent": agent, ...values }, { start }),
    makers.tool(2, 1, "t", {}, { start, status }),
  ]);
  const [listed] = (await op.get(`/v1/trajectories?trace_id=${makers.traceId}`)).items;
  expect((await op.get(`/v1/trajectories/${listed.id}`)).release_id).toBe(listed.release_id);
  return listed.release_id;
}
const on = (provider: string, model: string) => ({ "gen_ai.provider.name": provider, "gen_ai.request.model": model });

test("a pair counts only when both halves ran, and status compares before and after", async () => {
  await releaseOfTurn("pair", on("host", "base"), { later: -1000, status: ERROR });
  const { id, digest } = await op.approve(
    await op.propose("pair", { prompt: { text: "p" }, model: { name: "tuned", provider: "host" } }),
  );
  const marked = { "spanwheel.release.digest": digest };
  expect(await releaseOfTurn("pair", { ...marked, ...on("host", "tuned") })).toBe(id);
  expect(
    await releaseOfTurn("pair", {
      "gen_ai.system_instructions": releaseBlock(`v1:${"0".repeat(64)}`, "quoted") + releaseBlock(digest, "p"),
      ...on("host", "tuned"),
    }),
  ).toBe(id);
  expect(await releaseOfTurn("pair", { ...marked, ...on("host", "base") })).toBeNull();
  expect(await releaseOfTurn("pair", on("host", "tuned"))).toBeNull();
  expect(await releaseOfTurn("stranger", { ...marked, ...on("host", "tuned") })).toBeNull();

  expect((await op.get("/v1/agents/pair/status")).activation).toMatchObject({
    recent_turns: 4,
    on_active: 2,
    before: { tool_calls: { ok: 0, failed: 1 } },
    after: { tool_calls: { ok: 2, failed: 0 } },
  });
  expect((await op.get(`/v1/trajectories?release_id=${id}`)).items).toHaveLength(2);
});

test("on a host with several agents, status compares the turns of the one that runs the release", async () => {
  const of = (name: string) => ({ "gen_ai.agent.name": name });
  await releaseOfTurn("several", of("front"), { later: -1000, status: ERROR });
  await releaseOfTurn("several", of("back"), { later: -1000 });
  const { digest } = await op.approve(await op.propose("several", { prompt: { text: "p" } }));
  await releaseOfTurn("several", { ...of("front"), "spanwheel.release.digest": digest });
  await releaseOfTurn("several", of("front"));
  await releaseOfTurn("several", of("back"));
  expect((await op.get("/v1/agents/several/status")).activation).toMatchObject({
    recent_turns: 2,
    on_active: 1,
    before: { tool_calls: { ok: 0, failed: 1 } },
  });
});

test("a model alone is known by provider and name, for a host's own provider only while it was active", async () => {
  const { id } = await op.approve(await op.propose("model", { model: { name: "big", provider: "host" } }));
  expect(await releaseOfTurn("model", on("host", "big"))).toBe(id);
  expect(await releaseOfTurn("model", on("other", "big"))).toBeNull();
  expect(await releaseOfTurn("model", { ...on("host", "big"), "spanwheel.kind": "cron" })).toBeNull();
  expect(await releaseOfTurn("model", on("host", "big"), { later: -60_000 })).toBeNull();

  const served = await op.approve(
    await op.propose("model", { model: { name: "big", base_url: "http://models.example/v1" } }),
  );
  expect(await releaseOfTurn("model", on("host", "big"), { later: 3_600_000 })).toBeNull();
  expect(await releaseOfTurn("model", on("spanwheel", "big"))).toBe(served.id);
});

test("under a replaced prompt the baseline is unknown, not stale", async () => {
  const hashed = (hash: string) => ({ "spanwheel.prompt.hash": hash, "spanwheel.entry_path": "http" });
  await releaseOfTurn("replaced", hashed("v1:host"), { later: -1000 });
  const { digest } = await op.approve(await op.propose("replaced", { prompt: { text: "p", mode: "replace" } }));
  await releaseOfTurn("replaced", { ...hashed("v1:nothing left"), "spanwheel.release.digest": digest });
  expect((await op.get("/v1/agents/replaced/status")).active.baseline).toEqual({
    state: "unknown",
    reason: expect.stringContaining("replaces"),
  });
});
