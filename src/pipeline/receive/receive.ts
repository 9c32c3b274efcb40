import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { refusalOf } from "../../api/errors.ts";
import { discard } from "../../lib/discard.ts";
import { Refusal } from "../../lib/errors.ts";
import type { Log } from "../../lib/log.ts";
import type { Caller } from "../../model/caller.ts";
import { decodeJsonByTrace } from "../../otlp/json.ts";
import { decodeByTrace } from "../../otlp/protobuf.ts";
import { type Encoding, explainRejections, exportReply } from "../../otlp/replies.ts";
import type { Backlog } from "../indexing/backlog.ts";
import type { Ingest, IngestResult } from "../ingest.ts";
import { BodyReader } from "./read-body.ts";

export interface Export {
  transport: "http" | "grpc";
  encoding: Encoding;
  caller: Caller;
  readBody(bodies: BodyReader): Promise<Buffer>;
}

const DECODERS = { protobuf: decodeByTrace, json: decodeJsonByTrace };
/** Bytes of exports that may wait to be stored. Past this, senders are told to retry instead of the queue growing. */
const MAX_WAITING_BYTES = 8 * 1024 * 1024;
const LOG_INTERVAL_MS = 10_000;

export const notKeptWarning = (signal: string): string => `Spanwheel keeps traces only; these ${signal} were not kept`;

/** Takes trace exports from any transport. */
export class Receiver {
  /** How the service itself is doing. */
  readonly metrics = new Registry();
  readonly #spans = new Counter({
    name: "spanwheel_ingest_spans_total",
    help: "Spans received, by whether they were stored",
    labelNames: ["result"],
    registers: [this.metrics],
  });
  readonly #requests = new Histogram({
    name: "spanwheel_ingest_request_duration_seconds",
    help: "Time to answer a trace export, by transport and result",
    labelNames: ["transport", "result"],
    buckets: [0.005, 0.02, 0.05, 0.1, 0.25, 1, 5],
    registers: [this.metrics],
  });
  readonly #ingest: Ingest;
  readonly #backlog: Backlog;
  readonly #bodies: BodyReader;
  readonly #log: Log;
  readonly #loggedAt = new Map<string, number>();
  #waitingBytes = 0;

  constructor(ingest: Ingest, backlog: Backlog, log: Log, maxRequestBytes: number) {
    collectDefaultMetrics({ register: this.metrics });
    new Gauge({
      name: "spanwheel_index_backlog_bytes",
      help: "Stored spans that lists and statistics do not show yet",
      registers: [this.metrics],
      async collect() {
        this.set(await backlog.measure());
      },
    });
    this.#ingest = ingest;
    this.#backlog = backlog;
    this.#bodies = new BodyReader(maxRequestBytes);
    this.#log = log;
  }

  /** Resolves to the encoded reply once the spans are on disk. */
  async receive({ transport, encoding, caller, readBody }: Export): Promise<Buffer> {
    const stopTimer = this.#requests.startTimer({ transport });
    try {
      await this.#backlog.awaitRoom();
      this.#refuseIfBehind();
      const body = await readBody(this.#bodies);
      const { accepted, rejected } = await this.#store(body, encoding, caller).finally(() => discard(body));
      this.#spans.inc({ result: "stored" }, accepted);
      this.#spans.inc({ result: "rejected" }, rejected.length);
      stopTimer({ result: "ok" });
      const explanation = explainRejections(rejected);
      if (explanation) this.#warn("partial", { reason: explanation }, "rejected some spans of an export");
      return exportReply(encoding, explanation, rejected.length);
    } catch (error) {
      stopTimer({ result: refusalOf(error)?.kind ?? "unavailable" });
      throw error;
    }
  }

  /** Even our own fault is "retry later": exporters drop the batch on any other server error. */
  refusalFor(error: unknown): Refusal {
    const refusal =
      refusalOf(error) ?? new Refusal("unavailable", "the export failed; retry shortly", { cause: error });
    this.#warn(refusal.kind, { reason: refusal.message, err: refusal.cause }, "refused an export");
    return refusal;
  }

  async #store(body: Buffer, encoding: Encoding, { agent }: Caller): Promise<IngestResult> {
    this.#refuseIfBehind();
    this.#waitingBytes += body.length;
    try {
      return await this.#ingest.accept(() => DECODERS[encoding](body), agent);
    } finally {
      this.#waitingBytes -= body.length;
    }
  }

  #refuseIfBehind(): void {
    if (this.#waitingBytes > MAX_WAITING_BYTES) throw new Refusal("unavailable", "the store is behind; retry shortly");
  }

  /** Exporters repeat themselves every few seconds; the metrics count each time, the log says it now and then. */
  #warn(topic: string, details: object, message: string): void {
    if (Date.now() - (this.#loggedAt.get(topic) ?? 0) < LOG_INTERVAL_MS) return;
    this.#loggedAt.set(topic, Date.now());
    this.#log.warn(details, message);
  }
}
