import { type Kysely, sql } from "kysely";

/** Saving any loop setting stored the list of required gates, in which nobody could yet choose this one. */
export async function requireRegressionGate(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ name: string; value: string }>`select name, value from settings
    where name like 'loop:%'`.execute(db);
  for (const { name, value } of rows) {
    const settings = JSON.parse(value);
    const changed = JSON.stringify({ ...settings, required_gates: [...settings.required_gates, "regression"] });
    await sql`update settings set value = ${changed} where name = ${name}`.execute(db);
  }
}
