import { type ColumnDefinitionBuilder, type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

const zero = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().defaultTo(0);

/** What the index needs to follow behind the spans. */
export async function addIndexingState(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  for (const name of ["size", "sent_size", "derived_size"])
    await schema.alterTable("traces").addColumn(name, "bigint", zero).execute();
  for (const name of ["receiver", "due_at", "redo_at", "open_generation"])
    await schema.alterTable("traces").addColumn(name, "bigint").execute();
  const sum = (table: string, bytes: string): unknown =>
    sql`coalesce((select sum(${sql.raw(bytes)}) from ${sql.table(table)} where trace_key = traces.key), 0)`;
  await sql`update traces set size = ${sum("span_chunks", "span_chunks.size")} + ${sum("piece_uses", "piece_uses.size")},
    sent_size = ${sum("span_chunks", "span_chunks.size + piece_bytes")}`.execute(db);
  for (const column of ["due_at", "redo_at"])
    await schema.createIndex(`traces_by_${column}`).on("traces").column(column).where(column, "is not", null).execute();

  await schema.alterTable("span_chunks").addColumn("revision", "bigint", zero).execute();
  await schema
    .createIndex("later_chunks")
    .on("span_chunks")
    .columns(["trace_key", "revision"])
    .where("revision", ">", 1)
    .execute();

  const openSpans = schema
    .createTable("open_spans")
    .addColumn("trace_key", "bigint", (column) => column.notNull().references("traces.key").onDelete("cascade"))
    .addColumn("span_id", "text", required)
    .addPrimaryKeyConstraint("open_spans_key", ["trace_key", "span_id"]);
  await engine.clustered(openSpans).execute();

  await sql`insert into state (name, value)
    select 'erased_at', erased_at from tombstones order by erased_at desc limit 1`.execute(db);
}
