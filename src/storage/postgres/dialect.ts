import { type Dialect, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from "kysely";
import pg from "pg";
import { Slots } from "../../lib/slots.ts";
import { PooledConnection, unavailable } from "./connection.ts";
import { setUpSession, switchSchema } from "./settings.ts";

const CONNECT_TIMEOUT_MS = 5000;

const { INT8, NUMERIC } = pg.types.builtins;
/** Times, keys and sums all fit a double. */
const types = new pg.TypeOverrides();
for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);

/** Kysely's migration lock is held by a session, which a pooler may hand to another client. `migrate` takes its own. */
class Adapter extends PostgresAdapter {
  override async acquireMigrationLock(): Promise<void> {}
  override async releaseMigrationLock(): Promise<void> {}
}

export function openPool(connectionString: string, max: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString,
    types,
    max,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    application_name: "spanwheel",
    onConnect: (client) => setUpSession(client, CONNECT_TIMEOUT_MS),
  });
  // A lost connection fails its next query, or is dropped from the pool; unheard, the event would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  return pool;
}

async function borrow(pool: pg.Pool, schema: string): Promise<PooledConnection> {
  const client = await pool.connect();
  await switchSchema(client, schema).catch((error) => {
    client.release(true);
    throw error;
  });
  return new PooledConnection(client, schema);
}

/** Queries on one schema, which hold at most `share` of the pool's connections. The pool outlives it. */
export function pooledDialect(pool: pg.Pool, schema: string, share: number): Dialect {
  const slots = new Slots(share);
  let isClosed = false;
  return {
    createAdapter: () => new Adapter(),
    createIntrospector: (db) => new PostgresIntrospector(db),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createDriver: () => ({
      init: async () => {},
      async acquireConnection() {
        if (isClosed) throw unavailable("it is closed");
        if (!(await slots.take(CONNECT_TIMEOUT_MS))) throw unavailable("all its connections are busy");
        return borrow(pool, schema).catch((error) => {
          slots.free();
          throw unavailable(error);
        });
      },
      async releaseConnection(connection) {
        (connection as PooledConnection).release();
        slots.free();
      },
      // Stated, since a read under a lock must see all that was committed before the lock was got.
      beginTransaction: (connection, { isolationLevel = "read committed" }) =>
        (connection as PooledConnection).begin(isolationLevel),
      commitTransaction: (connection) => (connection as PooledConnection).end("commit"),
      rollbackTransaction: (connection) => (connection as PooledConnection).end("rollback"),
      async destroy() {
        isClosed = true;
      },
    }),
  };
}
