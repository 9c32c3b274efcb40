import { type Kysely, sql } from "kysely";
import { required } from "../engine.ts";

export async function createKeepingTables(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("content_policies")
    .addColumn("agent", "text", (column) => column.primaryKey())
    .addColumn("settings", "text", required)
    .execute();
  await sql`insert into state (name, value) values ('content_policies', 0)`.execute(db);
  await schema.createIndex("turns_by_user_id").on("turns").column("user_id").where("user_id", "is not", null).execute();
}
