import type { Kysely } from "kysely";
import { type Engine, required } from "../engine.ts";

/** Chunks that are stored already have no pieces, and stay as they are. */
export async function createPieceTables({ schema }: Kysely<unknown>, engine: Engine): Promise<void> {
  await engine
    .withKey(schema.createTable("pieces"))
    .addColumn("hash", engine.blobType, (column) => column.notNull().unique())
    .addColumn("body", engine.blobType, required)
    .execute();
  const uses = schema
    .createTable("piece_uses")
    .addColumn("trace_key", "bigint", required)
    .addColumn("piece_key", "bigint", required)
    .addColumn("size", "integer", required)
    .addPrimaryKeyConstraint("piece_uses_key", ["trace_key", "piece_key"]);
  await engine.clustered(uses).execute();
  await schema.createIndex("piece_uses_by_piece").on("piece_uses").column("piece_key").execute();
  await schema.alterTable("span_chunks").addColumn("piece_keys", engine.blobType).execute();
  await schema
    .alterTable("span_chunks")
    .addColumn("piece_bytes", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
}
