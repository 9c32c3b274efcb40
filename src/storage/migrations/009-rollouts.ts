import type { Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createRolloutTables({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await engine
    .withKey(schema.createTable("rollouts"))
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("agent", "text", required)
    .addColumn("campaign_id", "text", required)
    .addColumn("cell_key", "text", required)
    .addColumn("request", "text", required)
    .addColumn("state", "text", required)
    .addColumn("attempts", "integer", required)
    .addColumn("queued_at", "bigint", required)
    .addColumn("lease_hash", "text")
    .addColumn("lease_ms", "integer")
    .addColumn("expires_at", "bigint")
    .addColumn("renewable_until", "bigint")
    .addColumn("report", "text")
    .addColumn("reason", "text")
    .addUniqueConstraint("rollouts_by_cell", ["campaign_id", "cell_key"])
    .execute();
  await schema.createIndex("rollouts_by_state").on("rollouts").columns(["agent", "state"]).execute();

  await schema
    .createTable("rollout_aspects")
    .addColumn("campaign_id", "text", required)
    .addColumn("aspect", "text", required)
    .addColumn("value", "text", required)
    .addPrimaryKeyConstraint("rollout_aspects_key", ["campaign_id", "aspect"])
    .execute();

  await schema
    .createTable("rollout_workers")
    .addColumn("agent", "text", (column) => column.primaryKey())
    .addColumn("at", "bigint", required)
    .execute();
}
