import type { Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

export async function createOperatorTables(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("operators")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("password_hash", "text")
    .addColumn("created_at", "bigint", required)
    .execute();
  await schema
    .createTable("setup_links")
    .addColumn("hash", "text", (column) => column.primaryKey())
    .addColumn("expires_at", "bigint", required)
    .execute();
  await schema
    .createTable("sessions")
    .addColumn("hash", "text", (column) => column.primaryKey())
    .addColumn("operator", "text", required)
    .addColumn("csrf_hash", "text", required)
    .addColumn("expires_at", "bigint", required)
    .execute();
  await schema
    .createTable("sign_in_attempts")
    .addColumn("subject", "text", required)
    .addColumn("at", "bigint", required)
    .execute();

  await engine
    .withKey(schema.createTable("audit"))
    .addColumn("at", "bigint", required)
    .addColumn("actor", "text", required)
    .addColumn("action", "text", required)
    .addColumn("agent", "text")
    .addColumn("subject", "text")
    .addColumn("details", "text", required)
    .execute();
  await engine.makeAppendOnly(db, "audit");
}
