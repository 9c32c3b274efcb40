// The improvement loop copies a task into each cycle's plan and runs, and its rollouts are recorded as turns.

import { preview } from "../../../analysis/summary.ts";
import type { Campaign } from "../../../api/campaigns.ts";
import { allItems } from "../../../api/pages.ts";
import type { Run } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import { SPLITS } from "../../../model/tasks.ts";
import type { Engine } from "../../../storage/engine.ts";
import { turnStore } from "../../../storage/traces/turns.ts";
import { type CyclePlan, cycleStore, HISTORY, type History } from "../../loop/index.ts";
import { taskStore } from "../../tasks/index.ts";
import type { Holdings } from "./holdings.ts";

/** One agent's copies. */
export interface TaskCopies {
  agent: string;
  isCopy(task: Task): boolean;
  /** Whether replay answered one of its calls from an erased turn. */
  quotes(run: Run | null): boolean;
  cycleIds: string[];
  rolloutTraceIds: string[];
}

async function rolloutsOf(engine: Engine, agent: string, inputs: Set<string | null>): Promise<string[]> {
  const { items } = await allItems(async ({ limit, cursor }) => {
    const page = await turnStore(engine).list({ agent, kind: "rollout" }, { limit, cursor: cursor ?? undefined });
    return { ...page, items: page.items.filter(({ input }) => inputs.has(input)) };
  });
  return [...new Set(items.map(({ trace_id }) => trace_id))];
}

async function copiesOf(engine: Engine, agent: string, { tasks, turns }: Holdings): Promise<TaskCopies> {
  const ids = new Set(tasks.filter((task) => task.agent === agent).map(({ id }) => id));
  const stored = await taskStore(engine).list(agent);
  const { going = [], staying = [] } = Object.groupBy(stored, ({ id }) => (ids.has(id) ? "going" : "staying"));
  // A task that was removed earlier is known only by its text.
  const asked = new Set(turns.flatMap((turn) => (turn.agent === agent && turn.kind === "user" && turn.input) || []));
  for (const { input } of staying) asked.delete(preview(input) ?? "");
  const sources = new Set(
    turns.flatMap((turn) => (turn.agent === agent ? [turn.id, turn.conversation_id ?? []].flat() : [])),
  );
  const isCopy = ({ id, input, trajectory_id, group }: Task): boolean =>
    ids.has(id) || asked.has(preview(input) ?? "") || sources.has(trajectory_id ?? "") || sources.has(group ?? "");

  const quotes = (run: Run | null): boolean =>
    run?.tool_calls?.some(({ trajectory_id }) => sources.has(trajectory_id ?? "")) ?? false;
  const hadCalls = turns.some((turn) => turn.agent === agent && turn.calls.length > 0);

  const cycles = cycleStore(engine);
  const inputs = new Set([...asked, ...going.map(({ input }) => preview(input))]);
  const cycleIds = [];
  const all = await engine.reader.selectFrom("cycles").select("id").where("agent", "=", agent).execute();
  for (const { id } of all) {
    const { splits, settings } = await cycles.plan(id);
    // Replay may answer a call from any turn.
    const mayQuote = hadCalls && Boolean(settings.agent_model);
    if (mayQuote || SPLITS.some((split) => splits[split].some(isCopy))) cycleIds.push(id);
  }
  return { agent, isCopy, quotes, cycleIds, rolloutTraceIds: await rolloutsOf(engine, agent, inputs) };
}

export async function findTaskCopies(engine: Engine, holdings: Holdings): Promise<TaskCopies[]> {
  const copies = [];
  for (const agent of new Set([...holdings.tasks, ...holdings.turns].map(({ agent }) => agent))) {
    copies.push(await copiesOf(engine, agent, holdings));
  }
  return copies;
}

async function revise<T>({ reader, writer }: Engine, where: object, change: (value: T) => T): Promise<void> {
  const row = await reader
    .selectFrom("loop_storage")
    .select("value")
    .where((eb) => eb.and(where))
    .executeTakeFirst();
  if (!row) return;
  const value = JSON.stringify(change(JSON.parse(row.value)));
  await writer
    .updateTable("loop_storage")
    .set({ value })
    .where((eb) => eb.and(where))
    .execute();
}

const mapValues = <T extends object>(object: T, change: (value: T[keyof T]) => T[keyof T]): T =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)])) as T;

/** A cycle that is still open is cancelled, as it would write the task again. Scores and verdicts stay. */
export async function removeFromCycles(engine: Engine, { agent, isCopy, quotes, cycleIds }: TaskCopies): Promise<void> {
  if (cycleIds.length === 0) return;
  const others = (tasks: Task[]): Task[] => tasks.filter((task) => !isCopy(task));
  function withoutCopies(campaign: Campaign, arms: Campaign[]): Campaign {
    const quoting = new Set(
      arms.flatMap(({ cells }) => cells.flatMap(({ task_id, run }) => (quotes(run) ? task_id : []))),
    );
    const tasks = others(campaign.tasks).filter(({ id }) => !quoting.has(id));
    const ids = new Set(tasks.map(({ id }) => id));
    return { ...campaign, tasks, cells: campaign.cells.filter(({ task_id }) => ids.has(task_id)) };
  }

  const note = "Cancelled, because a turn or task that it uses was erased.";
  for (const id of cycleIds)
    await cycleStore(engine).end(id, { status: "cancelled", note, release_id: null, result: null });
  // The notes on failures quote runs without saying of which task.
  await revise<History>(engine, { kind: "agent", owner: agent, name: HISTORY }, (history) => ({
    ...history,
    failures: [],
    anchors: history.anchors.filter(({ task, run }) => !isCopy(task) && !quotes(run)),
  }));
  for (const owner of cycleIds) {
    const record = { kind: "record", owner };
    await revise<Record<string, Campaign>>(engine, { ...record, name: "arms" }, (arms) =>
      mapValues(arms, (arm) => withoutCopies(arm, Object.values(arms))),
    );
    await revise<CyclePlan>(engine, { ...record, name: "plan" }, (plan) => ({
      ...plan,
      splits: mapValues(plan.splits, others),
    }));
  }
}
