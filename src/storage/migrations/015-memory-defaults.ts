import { type Kysely, sql } from "kysely";

export async function correctMemoryDefaults(db: Kysely<unknown>): Promise<void> {
  // Saving any memory setting stored this default, so a stored `true` does not show that a person chose it.
  await sql`update memory_settings set settings = replace(settings, '"reflect":true', '"reflect":false')`.execute(db);

  // The holdout got no memories either. Where there were some, the two sides differed in more than their lessons.
  await db.schema
    .alterTable("recalls")
    .addColumn("in_lift", "integer", (column) => column.notNull().defaultTo(1))
    .execute();
  await sql`update recalls set in_lift = 0, memory_ids = case holdout when 1 then '[]' else memory_ids end
    where memory_ids != '[]'`.execute(db);
}
