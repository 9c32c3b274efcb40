import type { ColumnDefinitionBuilder, Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

const ofTrace = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder =>
  column.notNull().references("traces.key").onDelete("cascade");

/** Both tables fill as stored traces are derived again. */
export async function createAliasTables({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  const aliases = schema
    .createTable("turn_aliases")
    .addColumn("trace_key", "bigint", ofTrace)
    .addColumn("name", "text", required)
    .addColumn("turn_id", "text", required)
    .addColumn("is_guess", "integer", required)
    .addPrimaryKeyConstraint("turn_aliases_key", ["trace_key", "name"]);
  await engine.clustered(aliases).execute();
  await schema.createIndex("aliases_by_name").on("turn_aliases").column("name").execute();

  await schema
    .createTable("evaluations")
    .addColumn("feedback_id", "text", (column) => column.primaryKey())
    .addColumn("trace_key", "bigint", ofTrace)
    .execute();
  await schema.createIndex("evaluations_by_trace").on("evaluations").column("trace_key").execute();
}
