import { type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createRankerTable({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await engine
    .withKey(schema.createTable("rankers"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text", required)
    .addColumn("served", "integer", required)
    .addColumn("ranker", "text", required)
    .execute();
  await schema.createIndex("rankers_by_agent").on("rankers").columns(["agent", "served"]).execute();
  await schema.alterTable("lesson_sets").addColumn("ranker_id", "text").execute();

  await schema.alterTable("recalls").addColumn("choices", "text").execute();
  const logged = schema.createIndex("recalls_with_choices").on("recalls").columns(["agent", "key"]);
  await logged.where(sql.ref("choices"), "is not", null).execute();
}
