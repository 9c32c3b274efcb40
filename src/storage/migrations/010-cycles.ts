import type { Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createCycleTables({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await engine
    .withKey(schema.createTable("cycles"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text", required)
    .addColumn("started_by", "text", required)
    .addColumn("started_at", "bigint", required)
    .addColumn("evidence", "text", required)
    .addColumn("holder", "text")
    .addColumn("locked_until", "bigint", required)
    .addColumn("ended_at", "bigint")
    .addColumn("progress", "text")
    .addColumn("ending", "text")
    .execute();
  await schema.createIndex("cycles_by_agent").on("cycles").column("agent").execute();
  await schema.createIndex("cycles_by_end").on("cycles").column("ended_at").execute();

  await schema
    .createTable("loop_storage")
    .addColumn("kind", "text", required)
    .addColumn("owner", "text", required)
    .addColumn("name", "text", required)
    .addColumn("value", "text", required)
    .addPrimaryKeyConstraint("loop_storage_key", ["kind", "owner", "name"])
    .execute();

  await schema
    .createTable("rollout_scores")
    .addColumn("agent", "text", required)
    .addColumn("trajectory_id", "text", required)
    .addColumn("score", "double precision", required)
    .addPrimaryKeyConstraint("rollout_scores_key", ["agent", "trajectory_id"])
    .execute();
}
