import { type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createTraceTables(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("state")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("value", "bigint", required)
    .execute();
  await sql`insert into state (name, value) values ('generation', 1), ('derivation_version', 0)`.execute(db);

  await engine
    .withKey(schema.createTable("traces"))
    .addColumn("trace_id", "text", (column) => column.notNull().unique())
    .addColumn("received_at", "bigint", required)
    .addColumn("revision", "bigint", required)
    .addColumn("derived_revision", "bigint", required)
    .addColumn("generation", "bigint", required)
    .execute();
  await schema.createIndex("traces_by_generation").on("traces").column("generation").execute();
  await schema.createIndex("traces_by_arrival").on("traces").column("received_at").execute();

  await engine
    .withKey(schema.createTable("span_chunks"))
    .addColumn("trace_key", "bigint", required)
    .addColumn("digest", engine.blobType, required)
    .addColumn("owner", "text")
    .addColumn("size", "integer", required)
    .addColumn("format", "integer", required)
    .addColumn("body", engine.blobType, required)
    .addUniqueConstraint("span_chunks_once", ["trace_key", "digest"])
    .execute();

  await engine
    .withKey(schema.createTable("turns"))
    .addColumn("trace_key", "bigint", required)
    .addColumn("id", "text", required)
    .addColumn("started_at", "bigint", required)
    .addColumn("agent", "text", required)
    .addColumn("kind", "text", required)
    .addColumn("outcome", "text", required)
    .addColumn("environment", "text")
    .addColumn("conversation_id", "text")
    .addColumn("run_id", "text")
    .addColumn("user_id", "text")
    .addColumn("release_id", "text")
    .addColumn("detail", "text", required)
    .execute();
  await schema.createIndex("turns_by_trace").on("turns").column("trace_key").execute();
  await schema.createIndex("turns_by_time").on("turns").columns(["started_at", "id"]).execute();
  await schema.createIndex("turns_by_agent").on("turns").columns(["agent", "started_at", "id"]).execute();
  for (const column of ["conversation_id", "run_id"]) {
    await schema.createIndex(`turns_by_${column}`).on("turns").column(column).where(column, "is not", null).execute();
  }
  await engine.textIndex("turn_search").create(db);

  const counters = schema
    .createTable("counters")
    .addColumn("metric", "text", required)
    .addColumn("grain", "integer", required)
    .addColumn("period", "bigint", required)
    .addColumn("agent", "text", required)
    .addColumn("rollout", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("label", "text", required)
    .addColumn("count", "bigint", required)
    .addColumn("total", "double precision", required)
    .addPrimaryKeyConstraint("counters_key", ["metric", "grain", "period", "agent", "rollout", "name", "label"]);
  await engine.clustered(counters).execute();
  await schema.createIndex("counters_emptied").on("counters").column("count").where("count", "=", 0).execute();

  await engine
    .withKey(schema.createTable("rules"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("definition", "text", required)
    .addColumn("created_at", "bigint", required)
    .execute();
}
