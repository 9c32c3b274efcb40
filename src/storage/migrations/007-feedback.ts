import type { Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createFeedbackTable({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await engine
    .withKey(schema.createTable("feedback"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text")
    .addColumn("target_type", "text", required)
    .addColumn("target", "text", required)
    .addColumn("source", "text", required)
    .addColumn("given_at", "bigint", required)
    .addColumn("detail", "text", required)
    .execute();
  await schema.createIndex("feedback_by_target").on("feedback").columns(["target", "given_at"]).execute();

  await schema
    .createTable("judge_attempts")
    .addColumn("trajectory_id", "text", (column) => column.primaryKey())
    .addColumn("retry_at", "bigint", required)
    .addColumn("pause_ms", "bigint", required)
    .execute();

  // Widened rather than joined by a second index, which ingest would have to write.
  await schema.dropIndex("turns_by_conversation_id").execute();
  await schema
    .createIndex("turns_by_conversation_id")
    .on("turns")
    .columns(["conversation_id", "started_at", "id"])
    .where("conversation_id", "is not", null)
    .execute();
}
