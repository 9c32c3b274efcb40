import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { startService } from "../../../src/app/index.ts";
import { silentLog, startTestService, type TestService } from "../../support/service.ts";
import { START_MS } from "../../support/spans.ts";
import { at, configure, record, scriptedEndpoint, turn } from "../feedback/turns.ts";
import { judgeNext } from "./rollouts/support.ts";

const MINUTE = 60_000;
const NOW = START_MS + 5 * MINUTE;
const verdict = (solved: number) => JSON.stringify({ feedback: "Check first.", scores: { solved, honest: 1 } });

let service: TestService;
beforeEach(async () => {
  service = await startTestService({ background: false });
});
afterEach(() => service.close());

/** Says whether a turn got a score, after which the job pauses for two seconds and not for thirty. */
async function judgeAt(now: number) {
  vi.useFakeTimers({ toFake: ["Date"], now });
  return (await judgeNext(service.store).finally(vi.useRealTimers)) === 2000;
}

test("only finished production turns with content and no score are judged, once, and a user overrules", async () => {
  using model = await scriptedEndpoint(() => verdict(0.5));
  const unfinished = turn("a", { tool: { ok: true } });
  const [plain, scored] = await record(
    service,
    turn("a", { input: "judge me" }),
    turn("a"),
    turn("a", { input: null, output: null }),
    turn("a", { kind: "rollout" }),
    turn("a", { start: 4.5 * MINUTE }),
    turn("off"),
    { spans: unfinished.spans.slice(1) },
  );
  await service.call("/v1/feedback", { trajectory_id: scored.id, source: "verification", score: 1 });
  await service.call("/v1/feedback", { trajectory_id: plain.id, comment: "no score", given_at: at(0) });
  for (const agent of ["a", "test"]) await configure(service, agent, { judge: model.endpoint, judge_production: true });
  await configure(service, "off", { judge: model.endpoint });

  expect(await judgeAt(NOW)).toBe(true);
  expect(await judgeAt(NOW)).toBe(false);
  expect(model.requests.map(({ messages }) => JSON.parse(messages[1].content).request)).toEqual(["judge me"]);
  expect(await service.get(`/v1/trajectories/${plain.id}`)).toMatchObject({
    reward: 0.75,
    reward_source: "judge",
    feedback: [{}, { name: "scripted", comment: "Check first.", dimensions: { solved: 0.5, honest: 1 } }],
  });
  await service.call("/v1/feedback", { trajectory_id: plain.id, score: 0, given_at: at(1) });
  expect(await service.get(`/v1/trajectories/${plain.id}`)).toMatchObject({ reward: 0, reward_source: "user" });
});

test("a turn that a user scored is judged last, once, and keeps its reward", async () => {
  using model = await scriptedEndpoint(() => verdict(0));
  const [rated] = await record(service, turn("a", { input: "rated", start: 100 }), turn("a", { input: "plain" }));
  await service.call("/v1/feedback", { trajectory_id: rated.id, score: 1 });
  await configure(service, "a", { judge: model.endpoint, judge_production: true });
  for (const hours of [0, 1, 2]) await judgeAt(NOW + hours * 60 * MINUTE);
  expect(model.requests.map(({ messages }) => JSON.parse(messages[1].content).request)).toEqual(["plain", "rated"]);
  expect(await service.get(`/v1/trajectories/${rated.id}`)).toMatchObject({ reward: 1, reward_source: "user" });
});

test("a turn that the model cannot score gets no reward, blocks no other, and is tried again later", async () => {
  let solved = 7;
  using model = await scriptedEndpoint(({ request }) => verdict(request === "hard" ? solved : 1));
  await record(service, turn("a", { input: "easy" }), turn("a", { input: "hard", start: 100 }));
  await configure(service, "a", { judge: model.endpoint, judge_production: true });
  const rewards = async () => (await service.trajectories()).map(({ reward }) => reward);
  for (let round = 0; round < 4; round++) await judgeAt(NOW);
  expect([await rewards(), model.requests.length]).toEqual([[1, null], 2]);
  solved = 0;
  await judgeAt(NOW + 10 * MINUTE);
  expect(await rewards()).toEqual([1, 0.5]);
});

test("a running service judges by itself, with a pause between calls", async () => {
  using model = await scriptedEndpoint(() => verdict(1));
  const start = Date.now() - START_MS - 5 * MINUTE;
  await record(service, turn("a", { start }), turn("a", { start }), turn("a", { start }));
  await configure(service, "a", { judge: model.endpoint, judge_production: true });
  const running = await startService(service.store, { host: "127.0.0.1", port: 0 }, silentLog);
  const judged = async () => (await service.get("/v1/feedback?source=judge")).items.length;
  await expect.poll(judged, { timeout: 15_000 }).toBeGreaterThan(0);
  await running.close();
  expect(model.requests.length).toBeLessThan(3);
});
