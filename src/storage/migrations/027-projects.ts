import type { Kysely } from "kysely";
import { required } from "../engine.ts";

export async function createProjectTable({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("projects")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("name", "text", (column) => column.unique())
    .addColumn("created_at", "bigint", required)
    .addColumn("wake_at", "bigint", required)
    .execute();
  await schema
    .alterTable("api_keys")
    .addColumn("project", "text", (column) => column.notNull().defaultTo("default"))
    .execute();
}
