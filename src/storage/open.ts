import { sql } from "kysely";
import { Refusal } from "../lib/errors.ts";
import type { Engine } from "./engine.ts";
import { migrated } from "./migrations/index.ts";
import { openSqlite } from "./sqlite/engine.ts";

export interface StoreLocation {
  data: string;
  /** A PostgreSQL address, which takes the place of the data folder. */
  databaseUrl?: string;
  /** With PostgreSQL, where spans and turns go. */
  clickhouseUrl?: string;
}

async function refuseIfLinked(postgres: Engine): Promise<void> {
  if (!(await postgres.hasTable("clickhouse_link"))) return;
  if ((await sql`select 1 from clickhouse_link where steps > 0`.execute(postgres.writer)).rows.length > 0)
    throw new Refusal("conflict", "this store keeps spans and turns in ClickHouse; pass --clickhouse-url too");
}

/** The database, with its tables brought up to date. */
export async function openEngine({ data, databaseUrl, clickhouseUrl }: StoreLocation): Promise<Engine> {
  if (!databaseUrl) return migrated(await openSqlite(data));
  // A driver is loaded only where it is used, as every command would pay for it.
  const engine = await migrated((await import("./postgres/engine.ts")).openPostgres(databaseUrl));
  try {
    if (clickhouseUrl) return await (await import("./clickhouse/engine.ts")).withClickHouse(engine, clickhouseUrl);
    await refuseIfLinked(engine);
    return engine;
  } catch (error) {
    await engine.close();
    throw error;
  }
}
