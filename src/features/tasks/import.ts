import { isDeepStrictEqual } from "node:util";
import type { ImportReport, StoredTask } from "../../api/tasks.ts";
import { Refusal } from "../../lib/errors.ts";
import { MAX_TASKS } from "../../model/tasks.ts";
import { readTask, type TaskRecord } from "./fields.ts";
import type { TaskStores } from "./store.ts";
import { type Offer, TaskSet } from "./task-set.ts";

const MAX_PROBLEMS_SHOWN = 10;
const MAX_IGNORED_SHOWN = 200;

/** Tries every item, so that one refusal names all the places to mend. */
function mapOrRefuse<T extends { place: string }, R>(items: T[], use: (item: T) => R): R[] {
  const problems: Refusal[] = [];
  const results = items.flatMap((item) => {
    try {
      return [use(item)];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push(new Refusal(error.kind, `${item.place}: ${error.message}`));
      return [];
    }
  });
  if (!problems[0]) return results;
  const shown = problems.slice(0, MAX_PROBLEMS_SHOWN).map(({ message }) => message);
  const more = problems.length > shown.length ? [`and ${problems.length - shown.length} more`] : [];
  throw new Refusal(problems[0].kind, ["nothing was imported:", ...shown, ...more].join("\n  "));
}

function refuseMove({ id, split, group }: Offer, duplicate: StoredTask, itsName: string): void {
  const clash =
    (split && split !== duplicate.split && `is in ${duplicate.split}, so it cannot also be in ${split}`) ||
    (group && group !== duplicate.group && `is not in the group "${group}"`) ||
    (id && id !== duplicate.id && `has another id than ${id}`);
  if (clash) throw new Refusal("conflict", `${itsName} has the same input and ${clash}`);
}

const mergedInto = (task: StoredTask, { guard, expect, reference }: Offer): StoredTask => ({
  ...task,
  ...(guard !== undefined && guard !== Boolean(task.guard) && { guard }),
  expect: expect ? { ...task.expect, ...expect } : task.expect,
  reference: reference ?? task.reference,
});

/** Imports every record or none. One whose input is a task already sets what it states, and the rest stays. */
export async function importTasks(
  stores: TaskStores,
  agent: string,
  records: TaskRecord[],
  actor: string,
): Promise<ImportReport> {
  if (records.length === 0) throw new Refusal("invalid", "there is no task to import");
  if (records.length > MAX_TASKS) throw new Refusal("too_large", `an agent has at most ${MAX_TASKS} tasks`);
  const read = mapOrRefuse(records, ({ place, value }) => ({ place, ...readTask(value) }));
  // A split that is stated binds its whole group, wherever in the file it stands.
  const statedFirst = read.toSorted((a, b) => Number(!a.offer.split) - Number(!b.offer.split));

  const report = await TaskSet.change(stores, agent, (set) => {
    const placeOf = new Map<string, string>();
    mapOrRefuse(statedFirst, ({ place, offer }) => {
      const duplicate = set.duplicateOf(offer);
      if (!duplicate) return void placeOf.set(set.add(offer).id, place);
      const earlier = placeOf.get(duplicate.id);
      refuseMove(offer, duplicate, earlier ?? `task ${duplicate.id}`);
      const merged = mergedInto(duplicate, offer);
      if (!earlier) set.edit(duplicate, merged, actor);
      else if (isDeepStrictEqual(merged, duplicate)) set.leftOut.push("repeated");
      else throw new Refusal("conflict", `${earlier} has the same input and other checks or another reference`);
      placeOf.set(duplicate.id, earlier ?? place);
    });
    if (set.size > MAX_TASKS) {
      throw new Refusal("too_large", `this would make ${set.size} tasks, and an agent has at most ${MAX_TASKS}`);
    }
  });
  return {
    ...report,
    ignored_fields: [...new Set(read.flatMap(({ ignored }) => ignored))].slice(0, MAX_IGNORED_SHOWN),
  };
}
