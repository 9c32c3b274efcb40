import { expect, test } from "vitest";
import { splitOf } from "../../../../src/features/tasks/index.ts";
import { configure, scriptedEndpoint } from "../../feedback/turns.ts";
import { agentOn, work } from "../../memory/support.ts";
import { tasksOf } from "../support.ts";
import { agentsOfReplicas, runCycles } from "./support.ts";

const newAgent = agentsOfReplicas();
const LESSON = "A refund question needs the order number.";

/** Runs a cycle on a scripted agent that is right when its prompt holds every one of `needs`. */
async function cycleOf({ agent, store, managers: [manager], claim, tell }, needs: string[], candidate?: string) {
  const tasks = Object.entries({ train: 1, validation: 1, holdout: 8 }).flatMap(([split, count]) =>
    tasksOf(`refund ${split}`, count).map((task) => ({ ...task, split })),
  );
  await manager.call(`/v1/agents/${agent}/tasks`, { tasks });
  const { id } = await manager.call(`/v1/agents/${agent}/cycles`, { candidate });
  runCycles(store);
  for (;;) {
    const held = await claim({ wait_ms: 100 });
    const output = needs.every((text) => held?.prompt?.text.includes(text)) ? "right" : "wrong";
    if (held) await tell(held, "report", { output, tool_calls: [] });
    const { ending } = await manager.get(`/v1/cycles/${id}`);
    if (ending) return manager.get(`/v1/releases/${ending.release_id}`);
  }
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

test.each(["holdout", "validation"])("no contender is tested on a %s turn that one learned from", async (split) => {
  const { agent, store, managers } = await newAgent();
  const memory = agentOn(store, agent);
  const inputs = Array.from({ length: 20 }, (_, number) => `Refund order ${number}`);
  const [source, other] = inputs.filter((input) => splitOf({ input }) === split);
  const { id } = await memory.record({ input: source });
  await memory.record({ input: other });
  await memory.feedback({ trajectory_id: id, correction: LESSON });
  await work(store);
  await managers[0].call(`/v1/agents/${agent}/tasks/mine`, {});
  const rival = await memory.propose({ prompt: { text: "Be careful." } });
  const release = await memory.propose({ lessons: { add: "proposed" } });
  const request = split === "holdout" ? { candidate: release.id } : { candidates: [rival.id, release.id] };
  const cycle = await managers[0].call(`/v1/agents/${agent}/cycles`, request);
  expect((await store.cycles.plan(cycle.id)).splits[split]).toMatchObject([{ input: other }]);
});
