import type { Insertable } from "kysely";
import type { StoredTask } from "../../api/tasks.ts";
import type { AuditEntry } from "../../model/audit.ts";
import type { PolicyStores } from "../../model/masks.ts";
import { writeAudit } from "../../storage/audit.ts";
import { type Db, type Engine, inBatches, upsert } from "../../storage/engine.ts";
import type { Tables } from "../../storage/tables.ts";
import { identitiesOf } from "./splits.ts";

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
  has(agent: string, id: string): Promise<boolean>;
  /** The identities of removed tasks, which mining and drafting must not bring back. */
  removed(agent: string): Promise<Set<string>>;
  /** Whole or not at all, and never beside another change for the same agent. */
  change<T>(agent: string, change: (tasks: TaskWriter) => Promise<T>): Promise<T>;
}

export interface TaskStores extends PolicyStores {
  tasks: TaskStore;
}

async function listTasks(db: Db, agent: string): Promise<StoredTask[]> {
  const rows = await db.selectFrom("tasks").select(["id", "detail"]).where("agent", "=", agent).execute();
  // Sorted here, since databases collate differently and seeded searches depend on the order.
  return rows.sort((a, b) => (a.id < b.id ? -1 : 1)).map(({ id, detail }) => ({ id, ...JSON.parse(detail) }));
}

function taskWriter(tx: Db, agent: string): TaskWriter {
  function rowOf({ id, ...detail }: StoredTask): Insertable<Tables["tasks"]> {
    const turn = detail.origin.type === "mined" ? detail.origin : undefined;
    const { trajectory_id = null, conversation_id = null, user_id = null } = turn ?? {};
    return { agent, id, trajectory_id, conversation_id, user_id, detail: JSON.stringify(detail) };
  }

  return {
    list: () => listTasks(tx, agent),
    put: (tasks) => upsert(tx, "tasks", ["agent", "id"], tasks.map(rowOf)),
    async remove(tasks) {
      const ids = tasks.map(({ id }) => id);
      await inBatches(ids, (batch) => tx.deleteFrom("tasks").where("agent", "=", agent).where("id", "in", batch));
      const removed = tasks.flatMap(identitiesOf).map((identity) => ({ agent, identity }));
      const insert = tx.insertInto("removed_tasks").onConflict((conflict) => conflict.doNothing());
      await inBatches(removed, (rows) => insert.values(rows));
    },
    audit: (entry) => writeAudit(tx, entry),
  };
}

export function taskStore(engine: Engine): TaskStore {
  const { reader } = engine;
  return {
    has: async (agent, id) =>
      Boolean(
        await engine.reader
          .selectFrom("tasks")
          .select("id")
          .where((eb) => eb.and({ agent, id }))
          .executeTakeFirst(),
      ),
    list: (agent) => listTasks(reader, agent),
    async removed(agent) {
      const rows = await reader.selectFrom("removed_tasks").select("identity").where("agent", "=", agent).execute();
      return new Set(rows.map(({ identity }) => identity));
    },
    change: (agent, change) => engine.exclusively(`tasks:${agent}`, (tx) => change(taskWriter(tx, agent))),
  };
}
