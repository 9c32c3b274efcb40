import type { Kysely } from "kysely";
import { required } from "../engine.ts";

export async function createKeyTable({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("api_keys")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("hash", "text", (column) => column.notNull().unique())
    .addColumn("name", "text")
    .addColumn("scopes", "text", required)
    .addColumn("agent", "text")
    .addColumn("created_at", "bigint", required)
    .addColumn("revoked_at", "bigint")
    .execute();
}
