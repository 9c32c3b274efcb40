import { setTimeout as sleep } from "node:timers/promises";
import { requestOf } from "../otlp.ts";
import { offer, Rejection, until } from "../send.ts";
import type { BenchService } from "../service.ts";
import { Workload } from "../workload.ts";
import { type Ledger, record } from "./ledger.ts";
import { streamsOf } from "./streams.ts";

/** Far sooner than an exporter would, so that a retry meets the service as it comes back. */
const RECONNECT_MS = 10;
const [POLL_MS, PATIENCE_MS] = [5, 60_000];

/** Senders that retry each request until it is acknowledged, and never afterwards. */
export class Load implements AsyncDisposable {
  readonly ledger: Ledger = new Map();
  /** `cut` are requests whose connection broke, so that they may or may not have been stored. */
  readonly counts = { taken: 0, refused: 0, cut: 0 };
  readonly #service: BenchService;
  readonly #senders: Promise<void>[];
  #state: "sending" | "paused" | "ended" = "sending";
  #unacknowledged = 0;
  #failure?: unknown;

  constructor(service: BenchService, seed: number) {
    this.#service = service;
    this.#senders = streamsOf(new Workload(seed)).map((stream) =>
      this.#send(stream).catch((error) => {
        this.#failure ??= error;
      }),
    );
  }

  /** Resolves when this many more requests have got that answer. */
  more(answer: "taken" | "refused", count: number): Promise<void> {
    const wanted = this.counts[answer] + count;
    return this.#until(() => this.counts[answer] >= wanted, `${count} more requests to be ${answer}`);
  }

  /** Resolves when everything that was sent is acknowledged. */
  pause(): Promise<void> {
    this.#state = "paused";
    return this.#until(() => this.#unacknowledged === 0, "the last requests to be taken");
  }

  resume(): void {
    this.#state = "sending";
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#state = "ended";
    await Promise.all(this.#senders);
  }

  /** Throws as soon as a sender has failed. */
  #until(holds: () => boolean, what: string): Promise<void> {
    const isDone = async (): Promise<boolean> => {
      if (this.#failure) throw this.#failure;
      return holds();
    };
    return until(isDone, POLL_MS, { what, patienceMs: PATIENCE_MS });
  }

  async #send(stream: Iterator<Buffer[], never>): Promise<void> {
    while (this.#state !== "ended") {
      await (this.#state === "sending" ? this.#deliver(stream.next().value) : sleep(POLL_MS));
    }
  }

  async #deliver(spans: Buffer[]): Promise<void> {
    const body = requestOf(spans);
    this.#unacknowledged++;
    for (let waitMs = await this.#offer(body); waitMs > 0; waitMs = await this.#offer(body)) {
      await sleep(waitMs);
      if (this.#state === "ended") return;
    }
    record(this.ledger, spans);
    this.#unacknowledged--;
  }

  async #offer(body: Buffer): Promise<number> {
    if (!this.#service.isListening) return RECONNECT_MS;
    try {
      const waitMs = await offer(this.#service.tracesUrl, body);
      this.counts[waitMs > 0 ? "refused" : "taken"]++;
      return waitMs;
    } catch (error) {
      // A connection may break only because the trial stopped the service.
      if (error instanceof Rejection || this.#service.isListening) throw error;
      this.counts.cut++;
      return RECONNECT_MS;
    }
  }
}
