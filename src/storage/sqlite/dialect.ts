import {
  type DatabaseConnection,
  type Dialect,
  type Driver,
  Kysely,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import { type Db, statement } from "../engine.ts";
import { ThreadConnection } from "./connection.ts";
import type { ThreadPool } from "./threads.ts";

/** With two, a slow search does not hold up the key check of every other request. */
const READER_THREADS = 2;

class Adapter extends SqliteAdapter {
  readonly #isShared: boolean;

  constructor(isShared: boolean) {
    super();
    this.#isShared = isShared;
  }

  override get supportsTransactionalDdl(): boolean {
    return true;
  }

  /** When this is false Kysely lends the connection to one transaction at a time. */
  override get supportsMultipleConnections(): boolean {
    return this.#isShared;
  }
}

function threadDialect(isShared: boolean, acquire: () => DatabaseConnection, owned: ThreadConnection[]): Dialect {
  const driver: Driver = {
    init: async () => {},
    acquireConnection: async () => acquire(),
    releaseConnection: async () => {},
    // Taking the write lock at once keeps a transaction's reads true until it commits, whatever other processes do.
    beginTransaction: statement("begin immediate"),
    commitTransaction: statement("commit"),
    rollbackTransaction: statement("rollback"),
    destroy: async () => {
      await Promise.all(owned.map((connection) => connection.close()));
    },
  };
  return {
    createAdapter: () => new Adapter(isShared),
    createDriver: () => driver,
    createIntrospector: (db) => new SqliteIntrospector(db),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  };
}

export function openReader(path: string, pool?: ThreadPool): Db {
  const threads = Array.from({ length: READER_THREADS }, () => new ThreadConnection({ path, readOnly: true }, pool));
  const idlest = (): ThreadConnection => threads.reduce((idlest, other) => (other.load < idlest.load ? other : idlest));
  return new Kysely({ dialect: threadDialect(true, idlest, threads) });
}

/**
 * `pipeline` joins the transaction that is open on `writer`. Kysely's own would send a statement only when the one
 * before is answered, and the thread would stand idle whenever the event loop is busy.
 */
export function openWriter(path: string, pool?: ThreadPool): { writer: Db; pipeline: Db } {
  const thread = new ThreadConnection({ path, readOnly: false }, pool);
  const joined: DatabaseConnection = {
    executeQuery: (query) => thread.executeQuery({ ...query, needsTransaction: true }),
    streamQuery: (query, pageRows) => thread.streamQuery(query, pageRows),
  };
  return {
    writer: new Kysely({ dialect: threadDialect(false, () => thread, [thread]) }),
    pipeline: new Kysely({ dialect: threadDialect(true, () => joined, []) }),
  };
}
