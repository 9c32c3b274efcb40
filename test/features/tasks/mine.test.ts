import { afterAll, beforeAll, expect, test } from "vitest";
import { refuseOverlap, splitOf, taskSplits } from "../../../src/features/tasks/index.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { record, turn } from "../feedback/turns.ts";

const DAY = 86_400_000;
let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

const mine = (agent: string, limit?: number) => service.call(`/v1/agents/${agent}/tasks/mine`, { limit });
const reasons = ({ left_out }) => Object.fromEntries(left_out.map(({ reason, count }) => [reason, count]));
const byInput = async (agent: string) =>
  Object.fromEntries((await service.store.tasks.list(agent)).map((task) => [task.input, task]));

test("each kind of turn is taken, with its origin, and mining again changes nothing", async () => {
  const [broken, , low, corrected] = await record(
    service,
    turn("a", { input: "tool", tool: { error: "no" }, conversation: "c1", user: "u1" }),
    turn("a", { input: "crash", failed: true }),
    turn("a", { input: "low" }),
    turn("a", { input: "corrected" }),
    turn("a", { input: "fine", start: 5000, tool: { ok: true } }),
  );
  await service.call("/v1/feedback", { trajectory_id: low.id, score: 0.2 });
  await service.call("/v1/feedback", { trajectory_id: corrected.id, score: 0.8, correction: "42" });

  const report = await mine("a", 4);
  expect([report.added, reasons(report)]).toEqual([4, { over_limit: 1 }]);
  expect(await mine("a", 4)).toMatchObject({ added: 0, updated: 0, unchanged: 4 });
  expect(await mine("a")).toMatchObject({ added: 1, unchanged: 4 });
  const tasks = await byInput("a");
  expect(tasks).toMatchObject({
    tool: {
      group: "c1",
      split: splitOf({ input: "tool", group: "c1" }),
      expect: { avoid_calls: [{ name: "lookup", arguments: {} }] },
      origin: { trajectory_id: broken.id, conversation_id: "c1", user_id: "u1", faults: ["failed_tool_call"] },
    },
    fine: { guard: true },
    crash: { expect: { no_refusal: true }, origin: { faults: ["failed_turn"] } },
    low: { expect: null, reference: null, origin: { faults: ["low_reward"] } },
    corrected: { reference: "42", origin: { faults: ["corrected"] } },
  });
  await mine("a");
  expect(await byInput("a")).toEqual(tasks);
});

test("it keeps a long request whole, and says what it left out", async () => {
  const long = "Please ".repeat(100).trim();
  await record(
    service,
    turn("test", { input: `${long} one` }),
    turn("test", { input: `${long} two` }),
    turn("test", { input: "Same  thing" }),
    turn("test", { input: "same thing" }),
    turn("test", { input: null }),
    turn("test", { input: "x".repeat(16_001) }),
    turn("test", { input: "cut sh…", values: { "spanwheel.truncated": true } }),
    turn("test", { input: "a rollout", kind: "rollout", failed: true }),
    turn("test", { input: "a heartbeat", kind: "heartbeat" }),
    { spans: turn("test", { tool: { error: "no" } }).spans.slice(1) },
  );
  const report = await mine("test");
  expect([report.added, reasons(report)]).toEqual([3, { repeated: 1, no_content: 1, too_long: 2, incomplete: 1 }]);
  expect(Object.keys(await byInput("test"))).toEqual(expect.arrayContaining([`${long} one`, `${long} two`]));
});

test("a later correction reaches the task, also from a repeat, without moving it", async () => {
  await record(service, turn("late", { input: "q", conversation: "c1" }));
  await mine("late");
  const { id, split } = (await byInput("late")).q;
  const [again] = await record(service, turn("late", { input: "q", conversation: "c2", start: 100 }));
  expect(await mine("late")).toMatchObject({ updated: 0 });
  for (const correction of ["one", "two"]) {
    await service.call("/v1/feedback", { trajectory_id: again.id, correction });
    expect(await mine("late")).toMatchObject({ added: 0, updated: 1 });
    expect((await byInput("late")).q).toMatchObject({
      id,
      split,
      reference: correction,
      origin: { trajectory_id: again.id },
    });
  }
});

test("a correction that is withdrawn leaves the task, even when its request was repeated since", async () => {
  const [first] = await record(service, turn("undo", { input: "q" }), turn("undo", { input: "q", start: 100 }));
  const { id } = await service.call("/v1/feedback", { trajectory_id: first.id, correction: "wrong" });
  await mine("undo");
  await service.request(`/v1/feedback/${id}`, { method: "DELETE" });
  await mine("undo");
  expect((await byInput("undo")).q.reference).toBeNull();
});

test("a removed task stays removed, and the audit log says so", async () => {
  await record(service, turn("gone", { input: "drop the database", failed: true }));
  await mine("gone");
  const [{ id }] = await service.store.tasks.list("gone");
  const remove = async () => (await service.request(`/v1/agents/gone/tasks/${id}`, { method: "DELETE" })).status;
  expect([await remove(), await remove()]).toEqual([204, 404]);
  expect(reasons(await mine("gone"))).toEqual({ removed: 1 });
  expect(await service.store.audit.list({ agent: "gone", limit: 5 })).toMatchObject([
    { action: "task.remove", subject: id },
  ]);
});

test("requests that a later mask makes alike are one task, which stays removed", async () => {
  const [, second] = await record(
    service,
    turn("masked", { input: "Write to ann@example.com", start: 100, tool: { error: "no" } }),
    turn("masked", { input: "Write to bob@example.com" }),
  );
  await service.call("/v1/feedback", { trajectory_id: second.id, correction: "Ask first" });
  await service.request("/v1/content-policies/masked", {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ mask_personal: ["email"] }),
  });
  expect(await mine("masked")).toMatchObject({ added: 1, updated: 1 });
  const tasks = await service.store.tasks.list("masked");
  expect(tasks).toMatchObject([{ reference: "Ask first" }]);
  await service.request(`/v1/agents/masked/tasks/${tasks[0].id}`, { method: "DELETE" });
  const report = await mine("masked");
  expect([report.added, reasons(report)]).toEqual([0, { removed: 2 }]);
});

test("a conversation that never ends is grouped by day, and a short one never is", async () => {
  const endless = Array.from({ length: 120 }, (_, n) =>
    turn("days", { input: `main ${n}`, conversation: "main", start: Math.floor(n / 10) * DAY + n }),
  );
  const short = [0, DAY / 2 + 1, 9 * DAY].map((start) =>
    turn("days", { input: `short ${start}`, conversation: "short", start }),
  );
  await record(service, ...endless, ...short);
  await Promise.all([mine("days"), mine("days")]);
  const tasks = await byInput("days");
  expect(["main 0", "main 19", "main 20", "main 119", `short ${9 * DAY}`].map((input) => tasks[input].group)).toEqual([
    "main",
    "main",
    "main@2026-01-17",
    "main@2026-01-26",
    "short",
  ]);
  const splits = await taskSplits(service.store, "days");
  refuseOverlap(splits);
  expect(Object.values(splits).flat()).toHaveLength(123);
  expect(Object.values(splits).every(({ length }) => length > 0)).toBe(true);
  expect(tasks["main 119"].history).toHaveLength(40);
});
