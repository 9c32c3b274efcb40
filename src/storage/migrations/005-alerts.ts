import type { Kysely } from "kysely";
import { required } from "../engine.ts";

export async function createAlertTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("settings")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("value", "text", required)
    .execute();
  await schema
    .createTable("alerts")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("alert", "text", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("attempts", "integer", required)
    .addColumn("due_at", "bigint")
    .execute();
  await schema.createIndex("alerts_due").on("alerts").column("due_at").execute();
}
