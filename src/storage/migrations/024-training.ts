import type { Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createTrainingTables({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await engine
    .withKey(schema.createTable("ledger_entries"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("kind", "text", required)
    .addColumn("name", "text", required)
    .addColumn("agent", "text")
    .addColumn("created_by", "text", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("sources", "integer", required)
    .addColumn("erased", "integer", required)
    .execute();

  const sources = schema
    .createTable("ledger_sources")
    .addColumn("entry_id", "text", required)
    .addColumn("id", "text", required)
    .addColumn("agent", "text", required)
    .addColumn("conversation", "text")
    .addColumn("day", "text")
    .addColumn("sender", "text")
    .addColumn("request", "text")
    .addColumn("whole_request", "text")
    .addPrimaryKeyConstraint("ledger_sources_key", ["entry_id", "id"]);
  await engine.clustered(sources).execute();
  for (const column of ["id", "conversation", "sender"])
    await schema.createIndex(`ledger_sources_by_${column}`).on("ledger_sources").column(column).execute();

  await schema
    .createTable("ledger_models")
    .addColumn("weights_digest", "text", required)
    .addColumn("entry_id", "text", required)
    .addColumn("agent", "text", required)
    .addColumn("name", "text", required)
    .addPrimaryKeyConstraint("ledger_models_key", ["weights_digest", "entry_id", "agent"])
    .execute();

  await engine
    .withKey(schema.createTable("trainings"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text", required)
    .addColumn("started_by", "text", required)
    .addColumn("started_at", "bigint", required)
    .addColumn("options", "text", required)
    .addColumn("progress", "text")
    .addColumn("release_id", "text")
    .addColumn("cycle_id", "text")
    .addColumn("ended_at", "bigint")
    .addColumn("ending", "text")
    .execute();
  await schema.createIndex("trainings_by_agent").on("trainings").column("agent").execute();

  await engine
    .withKey(schema.createTable("relayed_calls"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("training_id", "text", required)
    .addColumn("request", "text", required)
    .addColumn("holder", "text")
    .addColumn("reply", "text")
    .execute();
}
