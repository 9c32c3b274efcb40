import type { SQLInputValue } from "node:sqlite";
import type { CompiledQuery, DatabaseConnection, QueryResult } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import { type SqliteThread, ThreadPool } from "./threads.ts";
import type { ConnectionOptions, StatementOptions, WorkerQuery } from "./worker.ts";

/** SQLite's codes for a mistake in a statement. Any other failure is the database's state, and may pass. */
const STATEMENT_FAULTS = new Set([1, 19, 20, 21, 25]);

/** Posting a view would copy the whole buffer behind it. */
const portable = (value: unknown): SQLInputValue =>
  value instanceof Uint8Array && value.byteLength < value.buffer.byteLength
    ? new Uint8Array(value)
    : (value as SQLInputValue);

export type ThreadQuery<R = unknown> = CompiledQuery<R> & StatementOptions;

let lastId = 0;

/** Between transactions it moves away from a thread that another connection keeps busy. */
export class ThreadConnection implements DatabaseConnection {
  readonly #connection: ConnectionOptions;
  readonly #pool: ThreadPool;
  #thread: SqliteThread | undefined;
  /** Until it is closed on the threads that it has left. */
  #leaving: Promise<unknown> = Promise.resolve();
  #load = 0;
  #isInTransaction = false;
  #isStreaming = false;
  #isClosed = false;

  constructor(options: Omit<ConnectionOptions, "id">, pool = new ThreadPool(1)) {
    this.#connection = { ...options, id: ++lastId };
    this.#pool = pool;
  }

  get load(): number {
    return this.#load;
  }

  executeQuery<R>({ sql, parameters, width, needsTransaction }: ThreadQuery): Promise<QueryResult<R>> {
    const result = this.#ask<R>({ sql, parameters: parameters.map(portable), width, needsTransaction });
    if (sql.startsWith("begin")) this.#isInTransaction = true;
    else if (sql === "commit" || sql === "rollback") this.#isInTransaction = false;
    return result;
  }

  /** One at a time. */
  async *streamQuery<R>({ sql, parameters }: CompiledQuery, pageRows: number): AsyncIterableIterator<QueryResult<R>> {
    const first = this.#ask<R>({ sql, parameters: parameters.map(portable), pageRows });
    this.#isStreaming = true;
    try {
      for (let page = await first; page.rows.length > 0; page = await this.#ask({ pageRows })) yield page;
    } finally {
      this.#isStreaming = false;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#moveTo(undefined);
    await this.#leaving;
  }

  #moveTo(thread: SqliteThread | undefined): void {
    if (thread === this.#thread) return;
    const left = this.#thread?.leave(this.#connection.id);
    this.#leaving = Promise.all([this.#leaving, left]).then(() => {});
    this.#thread = thread;
    thread?.join();
  }

  async #ask<R>(query: WorkerQuery): Promise<QueryResult<R>> {
    // A transaction can outlive the store. Started again for it, the thread would keep the process from ending.
    if (this.#isClosed) throw new Refusal("unavailable", "the store is closed");
    const isBound = this.#load > 0 || this.#isInTransaction || this.#isStreaming;
    const thread = (isBound && this.#thread) || this.#pool.choose(this.#thread);
    this.#moveTo(thread);
    this.#load++;
    const reply = await thread.ask({ connection: this.#connection, query }).finally(() => this.#load--);
    if ("rows" in reply) return { rows: reply.rows as R[], numAffectedRows: BigInt(reply.changes ?? 0) };
    if (STATEMENT_FAULTS.has((reply.code ?? 0) & 0xff)) throw new Error(reply.error);
    throw new Refusal("unavailable", `the store is not available: ${reply.error}`);
  }
}
