import { type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createJobTable(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await engine
    .withKey(schema.createTable("jobs"))
    .addColumn("kind", "text", required)
    .addColumn("id", "text", required)
    .addColumn("queued_at", "bigint", required)
    .addColumn("attempts", "integer", required)
    .addColumn("due_at", "bigint")
    .addColumn("holder", "text")
    // The id comes first, as erasure looks for a turn's jobs of every kind.
    .addUniqueConstraint("jobs_by_id", ["id", "kind"])
    .execute();
  await schema.createIndex("jobs_due").on("jobs").columns(["kind", "due_at"]).execute();

  await sql`insert into jobs (kind, id, queued_at, attempts, due_at)
    select 'alert', id, created_at, attempts, due_at from alerts order by created_at`.execute(db);
  await schema.dropIndex("alerts_due").execute();
  for (const column of ["created_at", "attempts", "due_at"])
    await schema.alterTable("alerts").dropColumn(column).execute();
}
