import type { Split, Splits, Task } from "../../api/tasks.ts";
import { Refusal } from "../../lib/errors.ts";
import { hashOf, seedOf } from "../../model/hash.ts";
import { SPLITS } from "../../model/tasks.ts";

export const normalised = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

export type Request = Pick<Task, "input" | "history">;

/** Two tasks that ask the same thing after the same words are one task, whatever their ids and tools' replies. */
export function identityOf({ input, history = [] }: Request): string {
  const said = history.flatMap(({ role, content }) => (role !== "tool" && content ? normalised(content) : []));
  return hashOf(said.length === 0 ? normalised(input) : [...said, normalised(input)]);
}

/** A request that was removed on its own is not wanted with a history either. */
export const wasRemoved = (removed: Set<string>, request: Request): boolean =>
  removed.has(identityOf(request)) || removed.has(identityOf({ input: request.input }));

/** Rewording a task does not make it new: searches and gates have seen it under each of these. */
export const identitiesOf = (task: Request & Pick<Task, "former_inputs">): string[] => [
  identityOf(task),
  ...(task.former_inputs ?? []),
];

/** The independent unit that a task belongs to. Without a group, a conversation is known by how it opened. */
export function unitOf({ input, history, group }: Request & Pick<Task, "group">): string {
  const opening = history?.find(({ role }) => role === "user")?.content ?? input;
  return group ? `group:${group}` : `task:${identityOf({ input: opening })}`;
}

/** The group of one day of a conversation that never ends. */
export const dayGroup = (conversationId: string, startedAt: string): string =>
  `${conversationId}@${startedAt.slice(0, 10)}`;

/** 40% train, 20% validation, 40% holdout. It depends on the unit alone, so adding tasks never moves one. */
export function splitOf(task: Request & Pick<Task, "group">): Split {
  const fifth = seedOf(["split", unitOf(task)]) % 5;
  return fifth < 2 ? "train" : fifth < 3 ? "validation" : "holdout";
}

/** Of tasks that ask the same thing only the first is kept. */
export function splitTasks<T extends Task>(tasks: T[]): Splits<T> {
  const splits: Splits<T> = { train: [], validation: [], holdout: [] };
  for (const [first] of Map.groupBy(tasks, identityOf).values()) if (first) splits[splitOf(first)].push(first);
  return splits;
}

/** A task that an optimiser has seen proves nothing in a holdout, and nor does its duplicate or its conversation. */
export function refuseOverlap(splits: Splits): void {
  const seen = new Map<string, { split: Split; id: string }>();
  for (const split of SPLITS) {
    for (const task of splits[split]) {
      for (const [shared, key] of [
        ["id", task.id],
        ["input", identityOf(task)],
        ["group", task.group],
      ]) {
        if (!key) continue;
        const other = seen.get(`${shared}:${key}`);
        if (other && (other.split !== split || shared === "id")) {
          throw new Refusal(
            "invalid",
            `tasks ${other.id} (${other.split}) and ${task.id} (${split}) have the same ${shared}`,
          );
        }
        seen.set(`${shared}:${key}`, { split, id: task.id });
      }
    }
  }
}
