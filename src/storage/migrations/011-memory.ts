import type { CreateTableBuilder, Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

const withOrigin = <T extends string>(table: CreateTableBuilder<T, string>): CreateTableBuilder<T, string> =>
  ["user_id", "conversation_id", "run_id", "trace_id"].reduce((built, name) => built.addColumn(name, "text"), table);

async function createLessonTables(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await engine
    .withKey(schema.createTable("lessons"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text", required)
    .addColumn("kind", "text", required)
    .addColumn("name", "text")
    .addColumn("situation", "text")
    .addColumn("content", "text", required)
    .addColumn("status", "text", required)
    .addColumn("source", "text", required)
    .addColumn("replaced_by", "text")
    .addColumn("created_at", "bigint", required)
    .addColumn("created_by", "text", required)
    .execute();
  await schema.createIndex("lessons_by_status").on("lessons").columns(["agent", "status", "name"]).execute();
  await engine.rankedIndex("lesson_search").create(db);

  await withOrigin(schema.createTable("lesson_evidence"))
    .addColumn("lesson_id", "text", required)
    .addColumn("id", "text", required)
    .addColumn("type", "text", required)
    .addColumn("trajectory_id", "text")
    .addColumn("is_source", "integer", required)
    .addColumn("at", "bigint", required)
    .addPrimaryKeyConstraint("lesson_evidence_key", ["lesson_id", "id"])
    .execute();
  await schema.createIndex("lesson_evidence_by_id").on("lesson_evidence").column("id").execute();

  await schema
    .createTable("lesson_counts")
    .addColumn("lesson_id", "text", required)
    .addColumn("agent", "text", required)
    .addColumn("turns", "integer", required)
    .addColumn("helpful", "integer", required)
    .addColumn("harmful", "integer", required)
    .addPrimaryKeyConstraint("lesson_counts_key", ["lesson_id", "agent"])
    .execute();

  const stems = schema
    .createTable("lesson_stems")
    .addColumn("agent", "text", required)
    .addColumn("stem", "text", required)
    .addColumn("lessons", "integer", required)
    .addPrimaryKeyConstraint("lesson_stems_key", ["agent", "stem"]);
  await engine.clustered(stems).execute();

  await schema
    .createTable("lesson_sets")
    .addColumn("digest", "text", (column) => column.primaryKey())
    .addColumn("lesson_ids", "text", required)
    .execute();
}

async function createRecallTable({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await withOrigin(engine.withKey(schema.createTable("recalls")))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text", required)
    .addColumn("type", "text", required)
    .addColumn("at", "bigint", required)
    .addColumn("holdout", "integer", required)
    .addColumn("drawn_at", "bigint")
    .addColumn("lesson_ids", "text", required)
    .addColumn("memory_ids", "text", required)
    .addColumn("trajectory_id", "text")
    .addColumn("outcome", "text")
    .addColumn("failed_calls", "integer")
    .addColumn("reward", "double precision")
    .addColumn("due_at", "bigint")
    .execute();
  await schema.createIndex("recalls_by_agent").on("recalls").columns(["agent", "key"]).execute();
  await schema
    .createIndex("recalls_by_conversation")
    .on("recalls")
    .columns(["conversation_id", "agent", "key"])
    .execute();
  for (const column of ["trajectory_id", "due_at"]) {
    await schema
      .createIndex(`recalls_by_${column}`)
      .on("recalls")
      .column(column)
      .where(column, "is not", null)
      .execute();
  }
}

async function createReflectionTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("reflections")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("noted_at", "bigint", required)
    .addColumn("attempts", "integer", required)
    .addColumn("due_at", "bigint")
    .execute();
  await schema
    .createIndex("reflections_due")
    .on("reflections")
    .column("due_at")
    .where("due_at", "is not", null)
    .execute();

  await schema
    .createTable("reflection_calls")
    .addColumn("agent", "text", required)
    .addColumn("at", "bigint", required)
    .execute();
}

export async function createMemoryTables(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("memory_settings")
    .addColumn("agent", "text", (column) => column.primaryKey())
    .addColumn("namespace", "text")
    .addColumn("settings", "text", required)
    .execute();

  await withOrigin(engine.withKey(schema.createTable("memories")))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text", required)
    .addColumn("kind", "text", required)
    .addColumn("content", "text", required)
    .addColumn("fingerprint", "text", required)
    .addColumn("created_at", "bigint", required)
    .execute();
  await schema.createIndex("memories_by_user").on("memories").columns(["user_id", "agent", "kind"]).execute();
  await engine.rankedIndex("memory_search").create(db);

  await createLessonTables(db, engine);
  await createRecallTable(db, engine);
  await createReflectionTables(db);
}
