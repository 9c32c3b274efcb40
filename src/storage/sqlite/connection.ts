import { once } from "node:events";
import { extname } from "node:path";
import type { SQLInputValue } from "node:sqlite";
import { Worker } from "node:worker_threads";
import type { CompiledQuery, DatabaseConnection, QueryResult } from "kysely";
import { Refusal } from "../../lib/errors.ts";
import type { StatementOptions, WorkerOptions, WorkerQuery, WorkerReply, WorkerRequest } from "./worker.ts";

const WORKER_FILE = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
/** SQLite's codes for a mistake in a statement. Any other failure is the database's state, and may pass. */
const STATEMENT_FAULTS = new Set([1, 19, 20, 21, 25]);

/** Posting a view would copy the whole buffer behind it. */
const portable = (value: unknown): SQLInputValue =>
  value instanceof Uint8Array && value.byteLength < value.buffer.byteLength
    ? new Uint8Array(value)
    : (value as SQLInputValue);

export type ThreadQuery<R = unknown> = CompiledQuery<R> & StatementOptions;

export class ThreadConnection implements DatabaseConnection {
  readonly #options: WorkerOptions;
  /** The thread answers in the order it was asked. */
  readonly #awaiting: ((reply: WorkerReply) => void)[] = [];
  #worker: Worker | undefined;
  #isClosed = false;

  constructor(options: WorkerOptions) {
    this.#options = options;
  }

  get load(): number {
    return this.#awaiting.length;
  }

  executeQuery<R>({ sql, parameters, width, needsTransaction }: ThreadQuery): Promise<QueryResult<R>> {
    return this.#ask({ sql, parameters: parameters.map(portable), width, needsTransaction });
  }

  /** One at a time. */
  async *streamQuery<R>({ sql, parameters }: CompiledQuery, pageRows: number): AsyncIterableIterator<QueryResult<R>> {
    let page = await this.#ask<R>({ sql, parameters: parameters.map(portable), pageRows });
    for (; page.rows.length > 0; page = await this.#ask({ pageRows })) yield page;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    if (!this.#worker) return;
    this.#worker.postMessage("close" satisfies WorkerRequest);
    await once(this.#worker, "exit");
  }

  async #ask<R>(query: WorkerQuery): Promise<QueryResult<R>> {
    // A transaction can outlive the store. Started again for it, the thread would keep the process from ending.
    if (this.#isClosed) throw new Refusal("unavailable", "the store is closed");
    this.#worker ??= this.#start();
    this.#worker.postMessage(query);
    const reply = await new Promise<WorkerReply>((resolve) => this.#awaiting.push(resolve));
    if ("rows" in reply) return { rows: reply.rows as R[], numAffectedRows: BigInt(reply.changes ?? 0) };
    if (STATEMENT_FAULTS.has((reply.code ?? 0) & 0xff)) throw new Error(reply.error);
    throw new Refusal("unavailable", `the store is not available: ${reply.error}`);
  }

  #start(): Worker {
    let failure = "its thread stopped";
    return new Worker(WORKER_FILE, {
      workerData: this.#options,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    })
      .on("message", (reply: WorkerReply) => this.#awaiting.shift()?.(reply))
      .on("error", (error: Error) => {
        failure = error.message;
      })
      .on("exit", () => {
        this.#worker = undefined;
        for (const answer of this.#awaiting.splice(0)) answer({ error: failure });
      });
  }
}
