import type { Insertable } from "kysely";
import { writeAudit } from "../../storage/audit.ts";
import { type Db, type Engine, inBatches } from "../../storage/engine.ts";
import type { Tables } from "../../storage/tables.ts";
import { identitiesOf } from "./splits.ts";
import type { StoredTask, TaskStore, TaskWriter } from "./stores.ts";

function rowOf(agent: string, { id, ...detail }: StoredTask): Insertable<Tables["tasks"]> {
  const turn = detail.origin.type === "mined" ? detail.origin : undefined;
  return {
    agent,
    id,
    trajectory_id: turn?.trajectory_id ?? null,
    conversation_id: turn?.conversation_id ?? null,
    user_id: turn?.user_id ?? null,
    detail: JSON.stringify(detail),
  };
}

async function listTasks(db: Db, agent: string): Promise<StoredTask[]> {
  const rows = await db.selectFrom("tasks").select(["id", "detail"]).where("agent", "=", agent).execute();
  // Sorted here, since databases collate differently and seeded searches depend on the order.
  return rows.sort((a, b) => (a.id < b.id ? -1 : 1)).map(({ id, detail }) => ({ id, ...JSON.parse(detail) }));
}

function taskWriter(tx: Db, agent: string): TaskWriter {
  const drop = (tasks: StoredTask[]): Promise<unknown> =>
    inBatches(
      tasks.map(({ id }) => id),
      (ids) => tx.deleteFrom("tasks").where("agent", "=", agent).where("id", "in", ids).execute(),
    );
  return {
    list: () => listTasks(tx, agent),
    async put(tasks) {
      await drop(tasks);
      await inBatches(
        tasks.map((task) => rowOf(agent, task)),
        (rows) => tx.insertInto("tasks").values(rows).execute(),
      );
    },
    async remove(tasks) {
      await drop(tasks);
      await inBatches(
        tasks.flatMap(identitiesOf).map((identity) => ({ agent, identity })),
        (rows) =>
          tx
            .insertInto("removed_tasks")
            .values(rows)
            .onConflict((conflict) => conflict.doNothing())
            .execute(),
      );
    },
    audit: (entry) => writeAudit(tx, entry),
  };
}

export function taskStore(engine: Engine): TaskStore {
  const { reader } = engine;
  return {
    list: (agent) => listTasks(reader, agent),
    async removed(agent) {
      const rows = await reader.selectFrom("removed_tasks").select("identity").where("agent", "=", agent).execute();
      return new Set(rows.map(({ identity }) => identity));
    },
    change: (agent, change) => engine.exclusively(`tasks:${agent}`, (tx) => change(taskWriter(tx, agent))),
  };
}
