import type { StoredTask, TaskEdit, TaskView } from "../../api/tasks.ts";
import { Refusal } from "../../lib/errors.ts";
import { readTask } from "./fields.ts";
import type { TaskStores } from "./store.ts";
import { TaskSet } from "./task-set.ts";
import { getTask, revisionOf } from "./tasks.ts";

function refuseEdit(task: StoredTask, { revision, split = task.split, group = task.group }: TaskEdit): void {
  if (revision !== undefined && revision !== revisionOf(task)) {
    throw new Refusal("conflict", "the task has changed since it was read; look at it again, then repeat the edit");
  }
  if (split !== task.split || group !== task.group) {
    throw new Refusal("conflict", "a task keeps its split and its group, so that no search has seen a holdout task");
  }
}

/** Past cycles keep their own copies of a task. It is audited, since a holdout's checks decide what a gate will find. */
export async function editTask(
  stores: TaskStores,
  agent: string,
  id: string,
  edit: TaskEdit,
  actor: string,
): Promise<TaskView> {
  await TaskSet.change(stores, agent, (set) => {
    const task = set.require(id);
    refuseEdit(task, edit);
    const { input = task.input, history = task.history, guard = task.guard, reference = task.reference } = edit;
    const expect = edit.expect === null ? null : { ...task.expect, ...edit.expect };
    const { offer } = readTask({ input, history, guard, reference, ...expect });
    if (!set.duplicateOf(offer) && set.wasRemoved(offer)) {
      throw new Refusal("conflict", "a task with this input was removed; import it to have it back");
    }
    set.edit(task, offer, actor);
  });
  return getTask(stores, agent, id);
}
