// SQLite connections on a thread of their own: node:sqlite is synchronous, and a commit waits for the disk.
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { parentPort } from "node:worker_threads";

export interface ConnectionOptions {
  id: number;
  path: string;
  readOnly: boolean;
}
export interface StatementOptions {
  /** The statement runs once for each that many parameters. */
  width?: number;
  needsTransaction?: boolean;
}
/** With `pageRows`, the answer is one page; a request without `sql` asks for the next. */
export type WorkerQuery =
  ({ sql: string; parameters: SQLInputValue[]; pageRows?: number } & StatementOptions) | { pageRows: number };
export type WorkerRequest = { connection: ConnectionOptions; query: WorkerQuery } | { close: number };
export type WorkerReply = { rows: unknown[]; changes?: number } | { error: string; code?: number };

const BUSY_TIMEOUT_MS = 4000;
const MAX_CACHED_STATEMENTS = 200;
/** Longer statements are bulk inserts, whose text varies with their number of rows. */
const MAX_CACHED_SQL_LENGTH = 2000;
const LARGE_BLOB_BYTES = 8192;
const WRITER_SETTINGS = `
  pragma synchronous = full;
  pragma secure_delete = on;
  pragma cache_size = -16384;
  pragma journal_size_limit = 4194304;`;
/** A sort goes in runs of the cache's size, and a second thread sorts one while the next is read. */
const READER_SETTINGS = "pragma query_only = on; pragma cache_size = -2048; pragma threads = 1";

interface Connection {
  database: DatabaseSync;
  statements: Map<string, StatementSync>;
  cursor?: Iterator<unknown>;
}

const connections = new Map<number, Connection>();

function connect({ id, path, readOnly }: ConnectionOptions): Connection {
  const database = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    database.exec(readOnly ? READER_SETTINGS : WRITER_SETTINGS);
  } catch (error) {
    database.close();
    throw error;
  }
  const connection = { database, statements: new Map() };
  connections.set(id, connection);
  return connection;
}

function close(id: number): WorkerReply {
  const connection = connections.get(id);
  connections.delete(id);
  connection?.database.close();
  return { rows: [] };
}

function nextPage(connection: Connection, pageRows: number): WorkerReply {
  const rows = [];
  while (connection.cursor && rows.length < pageRows) {
    const next = connection.cursor.next();
    // Asked again after its end, the statement would start over.
    if (next.done) connection.cursor = undefined;
    else rows.push(next.value);
  }
  return { rows };
}

function repeat(statement: StatementSync, parameters: SQLInputValue[], width: number): WorkerReply {
  const rows = [];
  for (let start = 0; start < parameters.length; start += width)
    rows.push(...statement.all(...parameters.slice(start, start + width)));
  return { rows };
}

function execute(options: ConnectionOptions, query: WorkerQuery): WorkerReply {
  const connection = connections.get(options.id) ?? connect(options);
  if (!("sql" in query)) return nextPage(connection, query.pageRows);
  const { sql, parameters, width, needsTransaction, pageRows } = query;
  const { database, statements } = connection;
  if (pageRows) {
    connection.cursor = database.prepare(sql).iterate(...parameters);
    return nextPage(connection, pageRows);
  }
  // After a full disk or an I/O error SQLite has rolled back by itself, and would commit what was queued behind.
  if (needsTransaction && !database.isTransaction) throw new Error("the transaction was rolled back");
  if (sql === "rollback" && !database.isTransaction) return { rows: [] };
  // This frees one page at each step, and only `exec` takes them all.
  if (sql.startsWith("pragma incremental_vacuum")) return { rows: database.exec(sql) ?? [] };
  const statement = statements.get(sql) ?? database.prepare(sql);
  if (statements.size >= MAX_CACHED_STATEMENTS) statements.clear();
  if (sql.length <= MAX_CACHED_SQL_LENGTH) statements.set(sql, statement);
  if (width) return repeat(statement, parameters, width);
  if (statement.columns().length > 0) return { rows: statement.all(...parameters) };
  return { rows: [], changes: Number(statement.run(...parameters).changes) };
}

/** They are handed over, since an idle thread would not collect its copies. */
function largeBlobsIn(rows: unknown[]): ArrayBuffer[] {
  return rows.flatMap((row) => {
    const { body } = row as { body?: unknown };
    return body instanceof Uint8Array && body.length >= LARGE_BLOB_BYTES ? (body.buffer as ArrayBuffer) : [];
  });
}

parentPort?.on("message", (request: WorkerRequest | "exit") => {
  if (request === "exit") return parentPort?.close();
  try {
    const reply = "close" in request ? close(request.close) : execute(request.connection, request.query);
    parentPort?.postMessage(reply, "rows" in reply ? largeBlobsIn(reply.rows) : []);
  } catch (error) {
    const { message, errcode } = error as Error & { errcode?: number };
    parentPort?.postMessage({ error: message, code: errcode } satisfies WorkerReply);
  }
});
