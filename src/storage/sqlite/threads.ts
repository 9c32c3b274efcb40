// The threads that run SQLite. One costs some 10 MB, so the projects other than `default` share a few.
import { once } from "node:events";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import type { WorkerReply, WorkerRequest } from "./worker.ts";

const WORKER_FILE = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
/** A thread whose answer is this late is left to whoever keeps it busy. */
const LATE_MS = 10;

export class SqliteThread {
  /** It answers in the order it was asked. */
  readonly #awaiting: { answer(reply: WorkerReply): void; askedAt: number }[] = [];
  #worker: Worker | undefined;
  #connections = 0;
  /** Starting is slow, and no reason to start another. */
  #hasAnswered = false;

  get isInUse(): boolean {
    return this.#connections > 0;
  }

  /** For how long its oldest request has waited. */
  get delayMs(): number {
    const [oldest] = this.#awaiting;
    return oldest && this.#hasAnswered ? performance.now() - oldest.askedAt : 0;
  }

  ask(request: WorkerRequest): Promise<WorkerReply> {
    this.#worker ??= this.#start();
    this.#worker.postMessage(request);
    return new Promise((answer) => this.#awaiting.push({ answer, askedAt: performance.now() }));
  }

  join(): void {
    this.#connections++;
  }

  /** Closes a connection. The thread ends with its last. */
  async leave(id: number): Promise<void> {
    if (this.#worker) await this.ask({ close: id });
    const worker = this.#worker;
    if (--this.#connections > 0 || !worker) return;
    this.#worker = undefined;
    worker.postMessage("exit");
    await once(worker, "exit");
  }

  #start(): Worker {
    let failure = "its thread stopped";
    this.#hasAnswered = false;
    const worker: Worker = new Worker(WORKER_FILE, { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 8 } })
      .on("message", (reply: WorkerReply) => {
        this.#hasAnswered = true;
        this.#awaiting.shift()?.answer(reply);
      })
      .on("error", (error: Error) => {
        failure = error.message;
      })
      .on("exit", () => {
        if (this.#worker !== worker) return;
        this.#worker = undefined;
        for (const { answer } of this.#awaiting.splice(0)) answer({ error: failure });
      });
    return worker;
  }
}

export class ThreadPool {
  readonly #threads: SqliteThread[];

  constructor(size: number) {
    this.#threads = Array.from({ length: size }, () => new SqliteThread());
  }

  /** The `present` one unless it is late. Another is started only if all that run are late. */
  choose(present?: SqliteThread): SqliteThread {
    if (present && present.delayMs < LATE_MS) return present;
    const prompt = this.#threads.find((thread) => thread.isInUse && thread.delayMs < LATE_MS);
    return prompt ?? this.#threads.reduce((best, other) => (other.delayMs < best.delayMs ? other : best));
  }
}

/** Left out, each connection has a thread of its own. */
export interface SharedThreads {
  writing: ThreadPool;
  reading: ThreadPool;
}
