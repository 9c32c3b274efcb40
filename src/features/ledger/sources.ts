// What the ledger keeps of a turn or task: enough to know its conversation, user and request again, and no text.
import type { StoredTask, Task } from "../../api/tasks.ts";
import type { TurnHeadline } from "../../api/turns.ts";
import { hashOf } from "../../model/hash.ts";
import type { Tables } from "../../storage/tables.ts";
import { dayGroup, identitiesOf, identityOf, unitOf } from "../tasks/index.ts";

export type SourceRow = Omit<Tables["ledger_sources"], "entry_id">;
type Turn = Pick<TurnHeadline, "id" | "agent" | "conversation_id" | "user_id" | "started_at" | "input">;

export const markOf = (name: string | null | undefined): string | null => (name ? hashOf(["ledger", name]) : null);

/** Without an id, a conversation is known by how it opened. */
const groupOf = (task: Task): string => task.group || unitOf(task);

export function sourceOfTurn(turn: Turn, history?: Task["history"]): SourceRow {
  const { id, agent, conversation_id, user_id, started_at, input } = turn;
  return {
    id,
    agent,
    conversation: markOf(conversation_id),
    day: markOf(conversation_id ? dayGroup(conversation_id, started_at) : input && unitOf({ input, history })),
    sender: markOf(user_id),
    request: input && identityOf({ input }),
    whole_request: input && identityOf({ input, history }),
  };
}

/** A mined task stands for its turn, which may have expired. */
export function sourceOfTask(agent: string, task: StoredTask): SourceRow {
  const mined = task.origin.type === "mined" ? task.origin : undefined;
  return {
    id: mined?.trajectory_id ?? `task:${task.id}`,
    agent,
    conversation: markOf(mined?.conversation_id),
    day: markOf(groupOf(task)),
    sender: markOf(mined?.user_id),
    request: identityOf({ input: task.input }),
    whole_request: identityOf(task),
  };
}

/** Whether a task is one of these turns, asks what one of them asked, or is of the same conversation. */
export function touching(sources: SourceRow[]): (task: Task) => boolean {
  const known = new Set(sources.flatMap(({ agent, sender, ...marks }) => Object.values(marks)));
  return (task) =>
    [task.trajectory_id, markOf(groupOf(task)), ...identitiesOf(task)].some((mark) => mark && known.has(mark));
}
