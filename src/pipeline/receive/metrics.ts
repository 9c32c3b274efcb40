import { Counter, collectDefaultMetrics, Histogram, Registry } from "prom-client";

/** How the service itself is doing. */
export class Metrics {
  readonly registry = new Registry();

  readonly spans = new Counter({
    name: "spanwheel_ingest_spans_total",
    help: "Spans received, by whether they were stored",
    labelNames: ["result"],
    registers: [this.registry],
  });

  readonly requests = new Histogram({
    name: "spanwheel_ingest_request_duration_seconds",
    help: "Time to answer a trace export, by transport and result",
    labelNames: ["transport", "result"],
    buckets: [0.005, 0.02, 0.05, 0.1, 0.25, 1, 5],
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }
}
