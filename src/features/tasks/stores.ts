import type { AuditEntry } from "../../model/audit.ts";
import type { PolicyStores } from "../../model/masks.ts";
import type { Expectation, Split, Task } from "../loop/types.ts";

export type Fault = "failed_turn" | "failed_tool_call" | "low_reward" | "corrected";

export interface TurnOrigin {
  type: "mined";
  trajectory_id: string;
  conversation_id: string | null;
  user_id: string | null;
  /** Empty for a turn that nothing speaks against. */
  faults: Fault[];
}

export type Origin = TurnOrigin | { type: "drafted"; model: string } | { type: "imported" };

export interface StoredTask extends Task {
  group: string | null;
  expect: Expectation | null;
  reference: string | null;
  /** Fixed when the task is added. */
  split: Split;
  origin: Origin;
  created_at: string;
  /** When a person last changed it. */
  edited_at?: string;
}

/** One agent's tasks, inside a transaction. */
export interface TaskWriter {
  list(): Promise<StoredTask[]>;
  /** Adds each task, or replaces the one with its id. */
  put(tasks: StoredTask[]): Promise<void>;
  /** Deletes the tasks, keeping a hash of every input that each has had. */
  remove(tasks: StoredTask[]): Promise<void>;
  audit(entry: AuditEntry): Promise<void>;
}

export interface TaskStore {
  /** Ordered by id. */
  list(agent: string): Promise<StoredTask[]>;
  /** The identities of removed tasks, which mining and drafting must not bring back. */
  removed(agent: string): Promise<Set<string>>;
  /** Whole or not at all, and never beside another change for the same agent. */
  change<T>(agent: string, change: (tasks: TaskWriter) => Promise<T>): Promise<T>;
}

export interface TaskStores extends PolicyStores {
  tasks: TaskStore;
}
