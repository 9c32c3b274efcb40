import { parentPort, Worker, type WorkerOptions } from "node:worker_threads";

type Reply = { output: unknown } | { error: unknown };

/** A thread that starts with the first task, and ends once it has been idle. If it dies, only its tasks fail. */
export class TaskThread {
  readonly #start: () => Worker;
  readonly #idleMs: number;
  #running: { worker: Worker; awaiting: PromiseWithResolvers<unknown>[] } | undefined;
  #idling: NodeJS.Timeout | undefined;

  constructor(file: URL, idleMs: number, resourceLimits: WorkerOptions["resourceLimits"]) {
    this.#start = () => new Worker(file, { execArgv: [], resourceLimits });
    this.#idleMs = idleMs;
  }

  /** Tasks run in the order in which they were given. */
  run(task: unknown, handedOver: ArrayBuffer[] = []): Promise<unknown> {
    clearTimeout(this.#idling);
    this.#running ??= this.#open();
    const { worker, awaiting } = this.#running;
    const answer = Promise.withResolvers<unknown>();
    worker.postMessage(task, handedOver);
    worker.ref();
    awaiting.push(answer);
    return answer.promise;
  }

  #open(): { worker: Worker; awaiting: PromiseWithResolvers<unknown>[] } {
    const [worker, awaiting] = [this.#start(), [] as PromiseWithResolvers<unknown>[]];
    const end = (reason?: unknown): void => {
      if (this.#running?.worker === worker) this.#running = undefined;
      for (const { reject } of awaiting.splice(0)) reject(reason);
      void worker.terminate();
    };
    worker.on("error", end).on("messageerror", end);
    worker.on("exit", () => end(new Error("the thread stopped")));
    worker.on("message", (reply: Reply) => {
      const answer = awaiting.shift();
      if ("output" in reply) answer?.resolve(reply.output);
      else answer?.reject(reply.error);
      if (awaiting.length > 0 || this.#running?.worker !== worker) return;
      worker.unref();
      this.#idling = setTimeout(end, this.#idleMs).unref();
    });
    return { worker, awaiting };
  }
}

/** The other end, for the thread's own file. */
export function serveTasks<Task>(perform: (task: Task) => unknown): void {
  parentPort?.on("message", (task: Task) => {
    try {
      parentPort?.postMessage({ output: perform(task) });
    } catch (error) {
      parentPort?.postMessage({ error });
    }
  });
}
