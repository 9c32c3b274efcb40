import type pg from "pg";

export const SCHEMA = "spanwheel";

/** The statements that set up a session, or with `local` one transaction. */
export const settingsFor = (scope: "session" | "local"): string => `
  set ${scope} search_path = ${SCHEMA};
  set ${scope} jit = off;
  -- A replica that froze or lost its network must not keep a lock from the others.
  set ${scope} idle_in_transaction_session_timeout = '30s';
  -- 200 means on disk, whatever the server's default. A stricter one stays.
  select set_config('synchronous_commit', 'on', ${scope === "local"}) where current_setting('synchronous_commit') = 'off';`;

const behindPooler = new WeakSet<pg.ClientBase>();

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
    await client.query(settingsFor("session"));
  else behindPooler.add(client);
}
