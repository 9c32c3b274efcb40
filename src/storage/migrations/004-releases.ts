import { type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createReleaseTables(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await engine
    .withKey(schema.createTable("releases"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text", required)
    .addColumn("proposal", "text", required)
    .addColumn("state", "text", required)
    .addColumn("decision", "text")
    .addColumn("replaced_id", "text")
    .execute();
  await schema.createIndex("releases_by_agent").on("releases").column("agent").execute();

  await engine
    .withKey(schema.createTable("verdicts"))
    .addColumn("digest", "text", required)
    .addColumn("finding", "text", required)
    .execute();
  await schema.createIndex("verdicts_by_digest").on("verdicts").column("digest").execute();

  await schema
    .createTable("activations")
    .addColumn("agent", "text", required)
    .addColumn("generation", "integer", required)
    .addColumn("at", "bigint", required)
    .addColumn("release_id", "text")
    .addColumn("marks", "text")
    .addPrimaryKeyConstraint("activations_key", ["agent", "generation"])
    .execute();
  await sql`insert into state (name, value) values ('activations', 0)`.execute(db);
  for (const table of ["verdicts", "activations"]) await engine.makeAppendOnly(db, table);

  await schema
    .createTable("release_fetches")
    .addColumn("agent", "text", (column) => column.primaryKey())
    .addColumn("at", "bigint", required)
    .execute();
}
