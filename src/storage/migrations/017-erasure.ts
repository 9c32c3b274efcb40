import { type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createErasureTables(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("mentions")
    .addColumn("trace_key", "bigint", required)
    .addColumn("type", "text", required)
    .addColumn("id", "text", required)
    .addColumn("channel", "text")
    .addColumn("agent", "text", required)
    .execute();
  for (const column of ["trace_key", "id"])
    await schema.createIndex(`mentions_by_${column}`).on("mentions").column(column).execute();

  const tombstones = schema
    .createTable("tombstones")
    .addColumn("digest", "text", (column) => column.primaryKey())
    .addColumn("erased_at", "bigint", required);
  await engine.clustered(tombstones).execute();
  await sql`insert into state (name, value) values ('adopted_generation', 1)`.execute(db);

  await schema.alterTable("feedback").addColumn("user_id", "text").execute();
  await schema.createIndex("recalls_by_time").on("recalls").column("at").execute();
  await schema.createIndex("feedback_by_time").on("feedback").column("given_at").execute();
}
