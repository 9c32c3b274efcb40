import type { Kysely } from "kysely";
import { required } from "../engine.ts";

export async function createTaskTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("tasks")
    .addColumn("agent", "text", required)
    .addColumn("id", "text", required)
    .addColumn("trajectory_id", "text")
    .addColumn("conversation_id", "text")
    .addColumn("user_id", "text")
    .addColumn("detail", "text", required)
    .addPrimaryKeyConstraint("tasks_key", ["agent", "id"])
    .execute();
  await schema
    .createTable("removed_tasks")
    .addColumn("agent", "text", required)
    .addColumn("identity", "text", required)
    .addPrimaryKeyConstraint("removed_tasks_key", ["agent", "identity"])
    .execute();
}
