import pg from "pg";

/** The schema of the project `default`. */
export const SCHEMA = "spanwheel";

export const schemaOf = (projectId: string): string => `${SCHEMA}_${projectId}`;

const searchPath = (scope: "session" | "local", schema: string): string =>
  `set ${scope} search_path = ${pg.escapeIdentifier(schema)};`;

/** The statements that set up a session, or with `local` one transaction. */
export const settingsFor = (scope: "session" | "local", schema: string): string => `
  ${searchPath(scope, schema)}
  set ${scope} jit = off;
  -- A replica that froze or lost its network must not keep a lock from the others.
  set ${scope} idle_in_transaction_session_timeout = '30s';
  -- 200 means on disk, whatever the server's default. A stricter one stays.
  select set_config('synchronous_commit', 'on', ${scope === "local"}) where current_setting('synchronous_commit') = 'off';`;

const behindPooler = new WeakSet<pg.ClientBase>();
const schemaInUse = new WeakMap<pg.ClientBase, string>();

/**
 * Behind a pooler such as PgBouncer, each transaction may run in another session, which other programs use too.
 * So nothing is set on the session, and every transaction brings its own settings.
 */
export const isBehindPooler = (client: pg.ClientBase): boolean => behindPooler.has(client);

export async function setUpSession(client: pg.ClientBase, timeoutMs: number): Promise<void> {
  // A pooler lets us in while its database is away, and then holds the first query for minutes.
  const probe = { text: "select pg_backend_pid() as pid", query_timeout: timeoutMs };
  const { rows } = await client.query<{ pid: number }>(probe);
  // A pooler greets its clients with a process id of its own making.
  if (rows[0]?.pid === (client as pg.ClientBase & { processID: number }).processID)
    await client.query(settingsFor("session", SCHEMA));
  else behindPooler.add(client);
}

/** Projects share connections, so each is pointed at its borrower's schema before any query. */
export async function switchSchema(client: pg.ClientBase, schema: string): Promise<void> {
  if (isBehindPooler(client) || (schemaInUse.get(client) ?? SCHEMA) === schema) return;
  await client.query(searchPath("session", schema));
  schemaInUse.set(client, schema);
}
