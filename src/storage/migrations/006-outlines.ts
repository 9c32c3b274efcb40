import { type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createOutlineTable(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  const sections = schema
    .createTable("trace_sections")
    .addColumn("service", "text", required)
    .addColumn("first_start", "bigint", required)
    // However a trace is erased, its outline goes with it.
    .addColumn("trace_key", "bigint", (column) => column.notNull().references("traces.key").onDelete("cascade"))
    .addColumn("position", "integer", required)
    .addColumn("agent", "text")
    .addColumn("last_start", "bigint", required)
    .addColumn("longest_ms", "double precision", required)
    .addColumn("has_error", "integer", required)
    .addColumn("operations", "text", required)
    .addColumn("callers", "text")
    .addPrimaryKeyConstraint("trace_sections_key", ["service", "first_start", "trace_key", "position"]);
  await engine.clustered(sections).execute();
  await schema.createIndex("sections_by_trace").on("trace_sections").column("trace_key").execute();
  await schema
    .createIndex("sections_by_agent")
    .on("trace_sections")
    .columns(["agent", "service", "first_start"])
    .execute();
  await schema
    .createIndex("sections_with_callers")
    .on("trace_sections")
    .column("first_start")
    .where(sql.ref("callers"), "is not", null)
    .execute();
  // Traces stored earlier get their outlines when they are derived again.
  await sql`update traces set generation = 0`.execute(db);
}
