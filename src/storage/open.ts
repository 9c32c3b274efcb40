import type { Engine } from "./engine.ts";
import { migrate } from "./migrations/index.ts";
import { openSqlite } from "./sqlite/engine.ts";

export interface StoreLocation {
  data: string;
  /** A PostgreSQL address, which takes the place of the data folder. */
  databaseUrl?: string;
}

/** The database, with its tables brought up to date. */
export async function openEngine({ data, databaseUrl }: StoreLocation): Promise<Engine> {
  // The driver is loaded only where it is used, as every command would pay for it.
  const engine = databaseUrl
    ? (await import("./postgres/engine.ts")).openPostgres(databaseUrl)
    : await openSqlite(data);
  try {
    await migrate(engine);
    return engine;
  } catch (error) {
    await engine.close();
    throw error;
  }
}
