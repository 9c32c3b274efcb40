import { type Dialect, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from "kysely";
import pg from "pg";
import { PooledConnection, unavailable } from "./connection.ts";
import { setUpSession } from "./settings.ts";

const CONNECTIONS = 8;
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

export function pooledDialect(connectionString: string): Dialect {
  const pool = new pg.Pool({
    connectionString,
    types,
    max: CONNECTIONS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    application_name: "spanwheel",
    onConnect: (client) => setUpSession(client, CONNECT_TIMEOUT_MS),
  });
  // A lost connection fails its next query, or is dropped from the pool; unheard, the event would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  return {
    createAdapter: () => new Adapter(),
    createIntrospector: (db) => new PostgresIntrospector(db),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createDriver: () => ({
      init: async () => {},
      acquireConnection: async () =>
        new PooledConnection(await pool.connect().catch((error) => Promise.reject(unavailable(error)))),
      releaseConnection: async (connection) => (connection as PooledConnection).release(),
      // Stated, since a read under a lock must see all that was committed before the lock was got.
      beginTransaction: (connection, { isolationLevel = "read committed" }) =>
        (connection as PooledConnection).begin(isolationLevel),
      commitTransaction: (connection) => (connection as PooledConnection).end("commit"),
      rollbackTransaction: (connection) => (connection as PooledConnection).end("rollback"),
      destroy: () => pool.end(),
    }),
  };
}
