import { type Kysely, sql } from "kysely";

/** Finished ones move too, or all feedback would be learned from again. */
export async function queueReflections(db: Kysely<unknown>): Promise<void> {
  await sql`insert into jobs (kind, id, queued_at, attempts, due_at)
    select 'reflection', id, noted_at, attempts, due_at from reflections order by noted_at`.execute(db);
  await db.schema.dropTable("reflections").execute();
}
