import type { ColumnDefinitionBuilder, Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

const goesWith = (parent: string) => (column: ColumnDefinitionBuilder) =>
  column.notNull().references(parent).onDelete("cascade");

export async function createReviewTables({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await engine
    .withKey(schema.createTable("review_queues"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("name", "text", required)
    .addColumn("agent", "text")
    .addColumn("created_by", "text", required)
    .addColumn("created_at", "bigint", required)
    .execute();

  await engine
    .withKey(schema.createTable("review_items"))
    .addColumn("queue_id", "text", goesWith("review_queues.id"))
    .addColumn("trace_key", "bigint", goesWith("traces.key"))
    .addColumn("turn_id", "text", required)
    .addColumn("agent", "text", required)
    .addUniqueConstraint("review_items_by_queue", ["queue_id", "turn_id"])
    .execute();
  await schema.createIndex("review_items_by_trace").on("review_items").column("trace_key").execute();

  await engine
    .withKey(schema.createTable("review_visits"))
    .addColumn("item_key", "bigint", goesWith("review_items.key"))
    .addColumn("reviewer", "text", required)
    .addColumn("skipped", "integer", required)
    .addUniqueConstraint("review_visits_by_item", ["item_key", "reviewer"])
    .execute();

  await engine
    .withKey(schema.createTable("review_labels"))
    .addColumn("turn_id", "text", (column) => column.notNull().unique())
    .addColumn("feedback_id", "text", (column) => goesWith("feedback.id")(column).unique())
    .addColumn("agent", "text", required)
    .addColumn("reviewer", "text", required)
    .addColumn("verdict", "text", required)
    .execute();
  await schema.createIndex("review_labels_by_agent").on("review_labels").columns(["agent", "key"]).execute();
}
