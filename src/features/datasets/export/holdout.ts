import type { Split, Task } from "../../../api/tasks.ts";
import type { TurnHeadline } from "../../../api/turns.ts";
import { dayGroup, identitiesOf, identityOf, type TaskStores } from "../../tasks/index.ts";

export interface Holdout {
  size: number;
  touches(turn: TurnHeadline & { task_id?: string | null }, history?: Task["history"]): boolean;
}

/** A checkpoint that has seen the holdout would pass the gate by memory. One file trains one model, so agents share it. */
export async function holdoutOf(
  { tasks }: TaskStores,
  agents: string[],
  splits: Split[] = ["holdout"],
): Promise<Holdout> {
  const inputs = new Set<string>();
  const groups = new Set<string>();
  const ids = new Set<string>();
  for (const agent of agents) {
    for (const task of await tasks.list(agent)) {
      if (!splits.includes(task.split)) continue;
      for (const identity of identitiesOf(task)) inputs.add(identity);
      // Without a group, the turns of its conversation are known only by what the user said.
      const said = task.group ? [] : [...(task.history ?? []), { role: "user", content: task.input }];
      for (const { role, content } of said) if (role === "user" && content) inputs.add(identityOf({ input: content }));
      ids.add(`${agent}\n${task.id}`);
      if (task.group) groups.add(`${agent}\n${task.group}`);
    }
  }
  return {
    size: ids.size,
    touches({ agent, input, task_id, conversation_id, started_at }, history) {
      if (input !== null && [{ input }, { input, history }].some((request) => inputs.has(identityOf(request))))
        return true;
      if (task_id && ids.has(`${agent}\n${task_id}`)) return true;
      if (conversation_id === null)
        return (history ?? []).some(
          ({ role, content }) => role === "user" && inputs.has(identityOf({ input: content ?? "" })),
        );
      return [conversation_id, dayGroup(conversation_id, started_at)].some((group) => groups.has(`${agent}\n${group}`));
    },
  };
}
