import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { placeRecord } from "../../analysis/dialects/index.ts";
import { refusalOf } from "../../api/errors.ts";
import { discard } from "../../lib/discard.ts";
import { Refusal } from "../../lib/errors.ts";
import type { Log } from "../../lib/log.ts";
import type { Caller } from "../../model/caller.ts";
import { OverQuota } from "../../model/usage.ts";
import { protobufFromJson } from "../../otlp/json.ts";
import { decodeLogs, NOT_AGENT_WORK } from "../../otlp/logs.ts";
import type { RequestByTrace } from "../../otlp/protobuf.ts";
import { decodeByTrace } from "../../otlp/protobuf.ts";
import { type Encoding, explainRejections, exportReply } from "../../otlp/replies.ts";
import { LOGS, type Signal } from "../../otlp/signals.ts";
import type { Backlog } from "../indexing/backlog.ts";
import type { Ingest, IngestResult } from "../ingest.ts";
import { BodyReader } from "./read-body.ts";

export interface Export {
  transport: "http" | "grpc";
  signal: Signal;
  encoding: Encoding;
  caller: Caller;
  readBody(bodies: BodyReader): Promise<Buffer>;
}

/** Bytes of exports that may wait to be stored. Past this, senders are told to retry instead of the queue growing. */
const MAX_WAITING_BYTES = 8 * 1024 * 1024;
const LOG_INTERVAL_MS = 10_000;

export const METRICS_NOT_KEPT = "Spanwheel keeps traces and logs only; these metrics were not kept";

function decode(body: Buffer, { signal, encoding }: Export): RequestByTrace {
  const rejected: string[] = [];
  const request = encoding === "json" ? protobufFromJson(body, rejected, signal) : body;
  return signal === LOGS ? decodeLogs(request, placeRecord, rejected) : decodeByTrace(request, rejected);
}

/** Takes exports of spans and of log records from any transport. */
export class Receiver {
  /** How the service itself is doing. */
  readonly metrics = new Registry();
  readonly #spans = new Counter({
    name: "spanwheel_ingest_spans_total",
    help: "Spans received, by whether they were stored",
    labelNames: ["result"],
    registers: [this.metrics],
  });
  readonly #records = new Counter({
    name: "spanwheel_ingest_log_records_total",
    help: "Log records received, by whether they were stored",
    labelNames: ["result"],
    registers: [this.metrics],
  });
  readonly #requests = new Histogram({
    name: "spanwheel_ingest_request_duration_seconds",
    help: "Time to answer an export, by transport and result",
    labelNames: ["transport", "result"],
    buckets: [0.005, 0.02, 0.05, 0.1, 0.25, 1, 5],
    registers: [this.metrics],
  });
  readonly #overQuota = new Counter({
    name: "spanwheel_ingest_over_quota_total",
    help: "Exports that were refused, by the quota or rate that they were past",
    labelNames: ["quota"],
    registers: [this.metrics],
  });
  readonly #ingest: Ingest;
  readonly #backlog: Backlog;
  readonly #bodies: BodyReader;
  readonly #log: Log;
  readonly #loggedAt = new Map<string, number>();
  #waitingBytes = 0;

  constructor(ingest: Ingest, backlog: Backlog, log: Log, maxRequestBytes: number) {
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
  async receive(sent: Export): Promise<Buffer> {
    const { transport, signal, encoding, readBody } = sent;
    const stopTimer = this.#requests.startTimer({ transport });
    try {
      await this.#ingest.admit();
      await this.#backlog.awaitRoom();
      this.#refuseIfBehind();
      const body = await readBody(this.#bodies);
      const { accepted, rejected, refused } = await this.#store(body, sent).finally(() => discard(body));
      const faults = rejected.filter((reason) => reason !== NOT_AGENT_WORK);
      if (accepted === 0 && faults.length > 0 && faults.length === rejected.length && refused.size === 0)
        throw new Refusal("invalid", explainRejections(faults, signal));
      const counter = signal === LOGS ? this.#records : this.#spans;
      counter.inc({ result: "stored" }, accepted);
      counter.inc({ result: "rejected" }, rejected.length);
      stopTimer({ result: "ok" });
      if (faults.length > 0)
        this.#warn(
          "partial",
          { reason: explainRejections(faults, signal) },
          `rejected some ${signal.noun}s of an export`,
        );
      return exportReply(encoding, explainRejections(rejected, signal), rejected.length, signal);
    } catch (error) {
      stopTimer({ result: refusalOf(error)?.kind ?? "unavailable" });
      if (error instanceof OverQuota) this.#overQuota.inc({ quota: error.quota });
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

  async #store(body: Buffer, sent: Export): Promise<IngestResult> {
    this.#refuseIfBehind();
    this.#waitingBytes += body.length;
    try {
      return await this.#ingest.accept(() => decode(body, sent), sent.caller.agent);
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
