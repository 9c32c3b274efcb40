import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { makeKey, PASSWORD, signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { ERROR, OK, START_MS, trace } from "../../support/spans.ts";
import { configure as configureLoop, scriptedEndpoint } from "../feedback/turns.ts";
import { CYCLE_LEASE_MS, openDueCycles, runCycles, skipAhead } from "./rollouts/support.ts";
import { splits, tasksOf } from "./support.ts";

const AGENT = "main";
const MINUTE = 60_000;
let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
let reflector: Awaited<ReturnType<typeof scriptedEndpoint>>;
let stopWorker: (() => Promise<unknown>) | undefined;

const configure = (settings = {}) =>
  configureLoop(service, AGENT, { model: reflector.endpoint, concurrency: 16, ...settings });

const addTasks = (bySplit: object) =>
  service.store.tasks.change(AGENT, (tasks) =>
    tasks.put(
      Object.entries(bySplit).flatMap(([split, list]) =>
        list.map((task) => ({
          group: null,
          reference: null,
          ...task,
          split,
          origin: { type: "imported" },
          created_at: new Date().toISOString(),
        })),
      ),
    ),
  );

/** A scripted agent behind the real worker protocol. Returns the ids of the rollouts that it has run. */
async function startWorker(isRight: (prompt: string) => boolean = (prompt) => prompt.includes("careful")) {
  const client = clientOf(service.url, (await makeKey(service.store, { scopes: ["worker"] })).key);
  const ran: string[] = [];
  let isStopped = false;
  const working = (async () => {
    while (!isStopped) {
      const { rollout } = await client.call(`/v1/agents/${AGENT}/rollouts/claim`, { wait_ms: 200 });
      if (!rollout) continue;
      ran.push(rollout.id);
      const output = isRight(rollout.prompt?.text ?? "") ? "right" : "wrong";
      await client.post(`/v1/rollouts/${rollout.id}/report`, { lease: rollout.lease, output, tool_calls: [] });
    }
  })();
  stopWorker = () => {
    isStopped = true;
    return working;
  };
  return ran;
}

async function start(options = {}) {
  service = await startTestService(options);
  op = await signedInOperator(service.url, service.store);
  await Promise.all([configure(), addTasks(splits(10))]);
}

async function ended({ id }: { id: string }) {
  await expect.poll(async () => (await service.store.cycles.get(id))?.ending, { timeout: 50_000 }).not.toBeNull();
  return op.get(`/v1/cycles/${id}`);
}
const endAs = (id: string, status: string) =>
  service.store.cycles.end(id, { status, note: "", release_id: null, result: null } as never);

beforeEach(async () => {
  reflector = await scriptedEndpoint(() => "<instructions>Be careful.</instructions>");
});
afterEach(async () => {
  await stopWorker?.();
  stopWorker = undefined;
  vi.useRealTimers();
  reflector[Symbol.dispose]();
  await service.close();
});

test("spanwheel improve leaves a passed candidate waiting, never active, and queues its note for the webhook", async () => {
  await start({ background: false });
  await addTasks({ holdout: tasksOf("unchecked", 5, { expect: null }) });
  const webhook = JSON.stringify({ url: reflector.endpoint.base_url });
  await op.request("/v1/webhook", { method: "PUT", headers: { "content-type": "application/json" }, body: webhook });
  await startWorker();
  const { code, stdout, stderr } = await spanwheel([
    "improve",
    AGENT,
    "--pull-request",
    "acme/agents",
    "--data",
    service.data,
  ]);
  expect(stderr).toMatch(
    /A holdout of 10 independent tasks, on its candidate number 1, can detect a gain of about \d+ points/,
  );
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(
      /held_out \(required\) +pass[\s\S]*waits for a person[\s\S]*With --open, this would go to acme\/agents/,
    ),
  ]);

  const { active, candidates } = await op.get(`/v1/agents/${AGENT}/status`);
  expect([active, candidates]).toMatchObject([
    null,
    [{ prompt: { text: "Be careful." }, verdict: { verdict: "pass" }, concerns: [] }],
  ]);
  const cycle = await op.get(`/v1/cycles/${candidates[0].verdict.evidence.cycle_id}`);
  expect([cycle.arms.baseline.cells[0].run.output, cycle.arms.candidate.cells[0].run.output]).toEqual([
    "wrong",
    "right",
  ]);
  expect(await service.store.alerts.claim()).toMatchObject({
    event: "cycle_finished",
    text: expect.stringContaining("The candidate passed"),
  });
  const { key } = await makeKey(service.store, { scopes: ["read"], agent: "other" });
  expect((await clientOf(service.url, key).request(`/v1/cycles/${cycle.id}`)).status).toBe(404);
});

test("a release that regresses when the service measures it can no longer be approved", async () => {
  await start();
  await startWorker((prompt) => prompt === "");
  const release = await op.propose(AGENT, { prompt: { text: "Be hasty." } });
  const { ending } = await ended(await op.call(`/v1/agents/${AGENT}/cycles`, { candidate: release.id }));
  expect(ending).toMatchObject({ release_id: release.id, note: expect.stringMatching(/^The candidate regressed/) });
  await expect(op.approve(release)).rejects.toThrow(/regressed/);
});

test("with --url a key starts and follows a cycle that the service runs, and only an operator changes settings", async () => {
  await start({ requireKeys: true });
  await startWorker();
  const { key } = await op.call("/v1/keys", { scopes: ["read", "manage"] });
  const remote = [AGENT, "--url", service.url, "--key", key];
  const change = ["improve-settings", ...remote, "--set", "max_search_runs=99"];
  expect(await spanwheel(change)).toMatchObject({ code: 1, stderr: expect.stringContaining("operator") });
  expect(await spanwheelJson(["improve-settings", ...remote])).toMatchObject({ max_search_runs: 150 });
  expect(
    await spanwheelJson([...change, "--operator", op.name, "--password-stdin"], { input: PASSWORD }),
  ).toMatchObject({ max_search_runs: 99, concurrency: 16 });
  expect(await spanwheelJson(["improve", ...remote])).toMatchObject({
    started_by: expect.stringMatching(/^key:/),
    ending: { result: { report: { verdict: "pass" } } },
  });

  // Whoever made the key that started the cycle is its winner's proposer.
  const rule = { method: "PUT", headers: { "content-type": "application/json" }, body: '{"second_person":true}' };
  await op.request("/v1/approval-policy", rule);
  const [winner] = (await op.get(`/v1/agents/${AGENT}/status`)).candidates;
  expect(winner.created_by).toBe("service:improve");
  await expect(op.approve(winner)).rejects.toThrow(/second person/);
});

test("a cycle has one holder until its lease runs out; the next finishes it without running anything twice", async () => {
  await start({ background: false });
  const { store } = service;
  const ran = await startWorker();
  const cycle = await op.call(`/v1/agents/${AGENT}/cycles`, {});
  expect((await op.call(`/v1/agents/${AGENT}/cycles`, {})).id).toBe(cycle.id);

  const stop = runCycles(store);
  await expect.poll(() => ran.length).toBeGreaterThan(4);
  await stop();
  expect(await store.cycles.hold({ id: cycle.id, holder: "a process that then dies" })).toBe(true);
  runCycles(store);
  expect(await store.cycles.hold({ id: cycle.id, holder: "another" })).toBe(false);
  expect([(await store.cycles.get(cycle.id)).ending, await store.cycles.unheld()]).toEqual([null, []]);

  skipAhead(CYCLE_LEASE_MS + 1);
  expect((await ended(cycle)).ending.result).toMatchObject({ report: { verdict: "pass" }, holdout: { attempt: 1 } });
  // Validation twice, a minibatch twice, the holdout twice, and the attacks.
  expect([ran.length, new Set(ran).size]).toEqual(Array(2).fill(2 * 4 + 2 * 3 + 2 * 10 + 6));
});

test("cancelling ends a cycle and takes its rollouts off the queue", async () => {
  await start();
  const cycle = await op.call(`/v1/agents/${AGENT}/cycles`, {});
  await expect.poll(async () => (await op.get(`/v1/cycles/${cycle.id}`)).progress).not.toBeNull();
  expect((await op.call(`/v1/cycles/${cycle.id}/cancel`, {})).ending.status).toBe("cancelled");
  await expect.poll(async () => (await op.call(`/v1/agents/${AGENT}/rollouts/claim`, {})).rollout).toBeNull();
});

test("the schedule keeps its interval and cooldown, skips without new evidence, and backs off when saturated", async () => {
  await start({ background: false });
  const { store } = service;
  await store.releases.noteFetch(AGENT);
  const listed = () => op.get(`/v1/agents/${AGENT}/cycles`);
  /** The cycle that a step of the schedule opens, if any. */
  async function openIfDue() {
    const before = (await listed()).items.length;
    await openDueCycles(store);
    return (await listed()).items.at(-before - 1);
  }
  const minutesToNext = async () => Math.round((Date.parse((await listed()).schedule.next_at) - Date.now()) / MINUTE);
  expect(await openIfDue()).toBeUndefined();

  await configure({ interval_minutes: 100, cooldown_minutes: 30 });
  const first = await openIfDue();
  expect(await openIfDue()).toBeUndefined();
  skipAhead(90 * MINUTE);
  await endAs(first.id, "no_improvement");
  expect(await minutesToNext()).toBe(30);

  skipAhead(31 * MINUTE);
  expect(await openIfDue()).toBeUndefined();
  expect([(await listed()).schedule.skipped_at, await minutesToNext()]).toEqual([expect.any(String), 100]);

  for (const backedOff of [200, 400]) {
    await addTasks({ train: tasksOf(`new${backedOff}`, 1) });
    skipAhead((backedOff / 2 + 1) * MINUTE);
    await endAs((await openIfDue()).id, "saturated");
    expect(await minutesToNext()).toBe(backedOff);
  }
});

test.each([
  [20, /^Consider rolling back rel_\w+: since its activation, turns with a failed tool call rose from 10% to 67%\.$/],
  [4, null],
])("with %i of 30 turns failing after an activation and 3 before, the advice is %s", async (failing, advice) => {
  await start();
  const turns = (failed: number, offset: number, values = {}) =>
    Array.from({ length: 30 }, (_, index) => {
      const { agent, tool } = trace();
      const start = Date.now() - START_MS + offset;
      return [
        agent(1, null, { "spanwheel.agent": AGENT, ...values }, { start, status: OK }),
        tool(2, 1, "t", {}, { start, status: index < failed ? ERROR : OK }),
      ];
    }).flat();
  await service.send(turns(3, -MINUTE));
  const { digest } = await op.approve(await op.propose(AGENT, { prompt: { text: "p" } }));
  await service.send(turns(failing, 5, { "spanwheel.release.digest": digest }));
  expect((await op.get(`/v1/agents/${AGENT}/status`)).activation.rollback_advice).toEqual(
    advice && expect.stringMatching(advice),
  );
});
