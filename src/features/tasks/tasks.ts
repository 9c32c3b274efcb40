import type { Split, Splits, StoredTask, Task, TaskList, TaskView } from "../../api/tasks.ts";
import { Refusal } from "../../lib/errors.ts";
import { hashOf } from "../../model/hash.ts";
import type { TaskStores } from "./store.ts";

export const runnable = ({ split, origin, created_at, edited_at, ...task }: StoredTask): Task =>
  origin.type === "mined" ? { ...task, trajectory_id: origin.trajectory_id } : task;

/** An agent's tasks as campaigns take them, ordered by id. Overlap was refused when they were added. */
export async function taskSplits(stores: TaskStores, agent: string): Promise<Splits> {
  const splits: Splits = { train: [], validation: [], holdout: [] };
  for (const task of await stores.tasks.list(agent)) splits[task.split].push(runnable(task));
  return splits;
}

export function countBySplit(tasks: StoredTask[]): Record<Split, number> {
  const counts = { train: 0, validation: 0, holdout: 0 };
  for (const { split } of tasks) counts[split]++;
  return counts;
}

export const revisionOf = ({ input, history, guard, expect, reference }: StoredTask): string =>
  hashOf([input, history, guard, expect, reference]).slice(0, 16);

const viewOf = (task: StoredTask): TaskView => ({ history: [], guard: false, ...task, revision: revisionOf(task) });

function requireTask(tasks: StoredTask[], agent: string, id: string): StoredTask {
  const task = tasks.find((one) => one.id === id);
  if (!task) throw new Refusal("not_found", `${agent} has no task ${id}`);
  return task;
}

export const getTask = async (stores: TaskStores, agent: string, id: string): Promise<TaskView> =>
  viewOf(requireTask(await stores.tasks.list(agent), agent, id));

export async function listTasks(
  stores: TaskStores,
  agent: string,
  { split, limit, cursor = "" }: { split?: Split; limit: number; cursor?: string },
): Promise<TaskList> {
  const all = await stores.tasks.list(agent);
  const rest = all.filter((task) => task.id > cursor && (split ?? task.split) === task.split);
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return { items: rest.slice(0, limit).map(viewOf), next_cursor: last?.id ?? null, splits: countBySplit(all) };
}

/** Removes all of them or none. It is audited, since dropping holdout tasks changes what a gate will find. */
export function removeTasks(stores: TaskStores, agent: string, ids: string[], actor: string): Promise<void> {
  return stores.tasks.change(agent, async (writer) => {
    const stored = await writer.list();
    const tasks = [...new Set(ids)].map((id) => requireTask(stored, agent, id));
    await writer.remove(tasks);
    for (const { id, split } of tasks)
      await writer.audit({ actor, action: "task.remove", agent, subject: id, details: { split } });
  });
}
