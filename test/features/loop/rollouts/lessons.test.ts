import { expect, test } from "vitest";
import { runCycle } from "../../../../src/features/loop/cycles/run.ts";
import { openCycle, planCycle } from "../../../../src/features/loop/cycles/start.ts";
import { viewRelease } from "../../../../src/features/releases/index.ts";
import { importTasks, mineTasks, splitOf } from "../../../../src/features/tasks/index.ts";
import { configure, scriptedEndpoint } from "../../feedback/turns.ts";
import { agentOn, work } from "../../memory/support.ts";
import { tasksOf } from "../support.ts";
import { agentsOfReplicas } from "./support.ts";

const newAgent = agentsOfReplicas();
const LESSON = "A refund question needs the order number.";

/** Runs a cycle on a scripted agent that is right when its prompt holds every one of `needs`. */
async function cycleOf({ agent, store, claim, tell }, needs: string[], releaseId?: string) {
  const tasks = Object.entries({ train: 1, validation: 1, holdout: 8 }).flatMap(([split, count]) =>
    tasksOf(`refund ${split}`, count).map((task) => ({ place: task.id, value: { ...task, split } })),
  );
  await importTasks(store, agent, tasks);
  const cycle = await openCycle(store, agent, await planCycle(store, agent, releaseId), "cli:test");
  let isOver = false;
  const running = runCycle(store, cycle, { signal: new AbortController().signal }).finally(() => {
    isOver = true;
  });
  while (!isOver) {
    const held = await claim({ wait_ms: 100 });
    const output = needs.every((text) => held?.prompt?.text.includes(text)) ? "right" : "wrong";
    if (held) await tell(held, "report", { output, tool_calls: [] });
  }
  await running;
  return viewRelease(store, (await store.cycles.get(cycle.id)).ending.release_id);
}

test("a release of lessons is measured like a prompt, and gets its verdict", async () => {
  const made = await newAgent();
  const memory = agentOn(made.store, made.agent);
  await memory.add(LESSON);
  const { id } = await memory.propose({ lessons: { add: "proposed" } });
  expect(await cycleOf(made, [LESSON], id)).toMatchObject({ id, verdict: { verdict: "pass" }, concerns: [] });
});

test("a search runs with the active lessons, and its winner keeps them", async () => {
  const made = await newAgent();
  const memory = agentOn(made.store, made.agent);
  using model = await scriptedEndpoint(() => "<instructions>Be careful.</instructions>");
  await configure(made.service, made.agent, { model: model.endpoint, concurrency: 16 });
  await memory.add(LESSON);
  await memory.release();
  expect(await cycleOf(made, [LESSON, "Be careful."])).toMatchObject({
    prompt: { text: "Be careful." },
    lessons: { total: 1, added: [], removed: [] },
    verdict: { verdict: "pass" },
  });
});

test("lessons are not tested on the turn that they were learned from", async () => {
  const { agent, store } = await newAgent();
  const memory = agentOn(store, agent);
  const inputs = Array.from({ length: 20 }, (_, number) => `Refund order ${number}`);
  const [source, other] = inputs.filter((input) => splitOf({ input }) === "holdout");
  const { id } = await memory.record({ input: source });
  await memory.record({ input: other });
  await memory.feedback({ trajectory_id: id, correction: LESSON });
  await work(store);
  await mineTasks(store, agent);
  const release = await memory.propose({ lessons: { add: "proposed" } });
  expect((await planCycle(store, agent, release.id)).splits.holdout).toMatchObject([{ input: other }]);
});
