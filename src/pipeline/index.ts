// The way of a span, in reading order:
//
// 1. Receive (receive/). HTTP or gRPC admits the caller, reads the body under its limits, and pushes back when the
//    project is past a quota, or the store or the index is behind. `otlp/` decodes it, one trace at a time. Log records
//    that tell of an agent's work become spans here.
// 2. Screen (screen/). Content policies drop or mask text, so that nothing unscreened touches the disk. Spans whose
//    agent is not known yet are stored as the strictest policy would have them, and again once it is.
// 3. Append (append.ts). Exports that wait together share one synced commit, and only then are they answered.
//    The compressed blocks that it adds are both the log and the spans' lasting place. Nothing is derived yet.
//    The same commit adds the spans that are new to the day's usage.
// 4. Index (indexing/). On another thread, `analysis/` derives a trace's turns once its root has come, it has gone
//    quiet or somebody reads. A long running turn grows by its new spans alone. Under load, text for search follows.
//
// ingest.ts takes an export through steps 2 and 3. Importing files enters there too.

import type { Registry } from "prom-client";
import type { App } from "../api/server.ts";
import type { Job } from "../lib/jobs.ts";
import type { Log } from "../lib/log.ts";
import type { Metered } from "../model/usage.ts";
import { DEFAULT_MAX_REQUEST_BYTES } from "../otlp/limits.ts";
import type { TrajectoryStores } from "../storage/span-store.ts";
import { Indexer } from "./indexing/indexer.ts";
import { Ingest } from "./ingest.ts";
import { type Entrance, type StopGrpc, startGrpc } from "./receive/grpc.ts";
import { otlpRoutes } from "./receive/http.ts";
import { Receiver } from "./receive/receive.ts";

export interface Pipeline {
  /** OTLP/HTTP. Register it in a scope of its own: it replaces body parsing and the form of errors. */
  routes(scope: App): Promise<void>;
  /** OTLP/gRPC on a port of each of `hosts`, or of none. */
  listenGrpc(hosts: string[], port: number, enter: Entrance): Promise<StopGrpc>;
  receiver: Receiver;
  /** How the service itself is doing. */
  metrics: Registry;
  /** Every process that receives must run it, since what is withheld is in its memory. */
  releasing: Job;
  indexer: Indexer;
  /** For when no more spans will come: what is still withheld is decided on what is known. */
  finish(): Promise<void>;
}

export async function openPipeline(
  stores: TrajectoryStores & Metered,
  log: Log,
  maxRequestBytes: number = DEFAULT_MAX_REQUEST_BYTES,
): Promise<Pipeline> {
  const indexer = await Indexer.open(stores, log);
  const ingest = new Ingest(stores, indexer);
  const receiver = new Receiver(ingest, indexer.backlog, log, maxRequestBytes);
  return {
    routes: async (scope) => otlpRoutes(scope, receiver),
    listenGrpc: (hosts, port, enter) => startGrpc(hosts, port, enter, receiver),
    receiver,
    metrics: receiver.metrics,
    releasing: ingest.releasing,
    indexer,
    finish: () => ingest.finish(),
  };
}

export { Batch } from "./indexing/batch.ts";
export { Screen } from "./screen/screen.ts";
export { type Entrance, Indexer, Ingest };
