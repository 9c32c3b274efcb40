import { type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";
import type { Tables } from "../tables.ts";

/** Each stored chunk becomes a block of its own. */
export async function moveChunksToBlocks(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await schema.alterTable("span_chunks").renameTo("lone_chunks").execute();
  await engine
    .withKey(schema.createTable("span_blocks"))
    .addColumn("parts", "integer", required)
    .addColumn("format", "integer", required)
    .addColumn("body", engine.blobType, required)
    .execute();
  const chunks = schema
    .createTable("span_chunks")
    .addColumn("trace_key", "bigint", required)
    .addColumn("digest", engine.blobType, required)
    .addColumn("owner", "text")
    .addColumn("block_key", "bigint", required)
    .addColumn("start", "integer", required)
    .addColumn("size", "integer", required)
    .addPrimaryKeyConstraint("span_chunks_key", ["trace_key", "digest"]);
  await engine.clustered(chunks).execute();
  await sql`insert into span_blocks (key, parts, format, body) select key, 1, format, body from lone_chunks`.execute(
    db,
  );
  await sql`insert into span_chunks select trace_key, digest, owner, key, 0, size from lone_chunks`.execute(db);
  await schema.dropTable("lone_chunks").execute();
  await engine.resumeKeys(db as Kysely<Tables>);
}
