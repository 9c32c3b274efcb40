// The lock on the bodies in ClickHouse: for moving them, for giving them up, and for a backup. Ingest never takes it.
import { sql } from "kysely";
import type { Db, Engine } from "../engine.ts";

const LOCK = sql`hashtextextended(current_schema() || ':bodies', 0)`;

/** False, with nothing done, if the lock is taken. */
export const unlessBusy = (postgres: Engine, run: (tx: Db) => Promise<void>): Promise<boolean> =>
  postgres.writer.transaction().execute(async (tx) => {
    const { rows } = await sql`select 1 where pg_try_advisory_xact_lock(${LOCK})`.execute(tx);
    if (rows.length > 0) await run(tx);
    return rows.length > 0;
  });

export async function holdBodies(tx: Db): Promise<void> {
  await sql`select pg_advisory_xact_lock_shared(${LOCK})`.execute(tx);
}
