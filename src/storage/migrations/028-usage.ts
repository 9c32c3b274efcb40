import type { Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createUsageTables({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await schema
    .createTable("daily_usage")
    .addColumn("day", "text", required)
    .addColumn("shard", "integer", required)
    .addColumn("spans", "bigint", required)
    .addColumn("bytes", "bigint", required)
    .addColumn("rollouts", "bigint", required)
    .addColumn("model_tokens", "bigint", required)
    .addColumn("refused_exports", "bigint", required)
    .addPrimaryKeyConstraint("daily_usage_key", ["day", "shard"])
    .execute();

  await schema.alterTable("traces").addColumn("first_spans", engine.blobType).execute();
  const later = schema
    .createTable("later_spans")
    .addColumn("trace_key", "bigint", required)
    .addColumn("span_id", "text", required)
    .addPrimaryKeyConstraint("later_spans_key", ["trace_key", "span_id"]);
  await engine.clustered(later).execute();

  await schema
    .createTable("counted_rollouts")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("at", "bigint", required)
    .execute();
  await schema.createIndex("counted_rollouts_by_time").on("counted_rollouts").column("at").execute();
}
