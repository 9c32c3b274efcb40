import type { AddressInfo } from "node:net";
import type { FastifyBaseLogger } from "fastify";
import { Gate, trustsLoopback } from "../features/access/index.ts";
import { runJobs } from "../lib/jobs.ts";
import { messageOf } from "../lib/text.ts";
import type { SingleSignOn } from "../model/single-sign-on.ts";
import { openPipeline } from "../pipeline/index.ts";
import { buildApp } from "./app.ts";
import type { TraceLinks } from "./service-routes.ts";
import { features, type Store } from "./store.ts";

export interface ServiceOptions extends TraceLinks {
  host: string;
  port: number;
  /** No gRPC when 0 or left out. */
  grpcPort?: number;
  requireKeys?: boolean;
  maxRequestBytes?: number;
  publicUrl?: string;
  singleSignOn?: SingleSignOn;
  demo?: boolean;
  /** False serves requests only, leaving background work to another process. */
  background?: boolean;
}

export interface Service {
  url: string;
  /** Null when gRPC is off or its port was taken. */
  grpcAddress: string | null;
  /** Stops taking requests, answers those in hand and stops background work. The store stays open. */
  close(): Promise<void>;
}

const SHUTDOWN_GRACE_MS = 8000;

export async function startService(store: Store, options: ServiceOptions, log: FastifyBaseLogger): Promise<Service> {
  const { host, port, grpcPort, publicUrl, singleSignOn, demo } = options;
  const pipeline = await openPipeline(store, log, options.maxRequestBytes);
  const context = { store, log, publicUrl, singleSignOn, demo, trustsLoopback: trustsLoopback(options) };
  const app = await buildApp(context, pipeline, options);
  await app.listen({ host, port });

  const addressOn = (number: number | undefined): string => `${host.includes(":") ? `[${host}]` : host}:${number}`;
  const hosts = (app.addresses() as AddressInfo[]).map(({ address }) => address);
  // A Collector or Jaeger beside us often holds 4317, which is no reason to refuse HTTP.
  const stopGrpc = grpcPort
    ? await pipeline
        .listenGrpc(hosts, grpcPort, new Gate(store, context.trustsLoopback))
        .catch((error) => log.warn({ reason: messageOf(error) }, "OTLP/gRPC is off"))
    : undefined;

  const stopping = new AbortController();
  const jobs = [pipeline.releasing];
  if (options.background !== false)
    jobs.push(
      ...pipeline.indexer.jobs,
      ...(store.warehouse?.jobs ?? []),
      ...features.flatMap((feature) => feature.jobs?.(context) ?? []),
    );
  const working = runJobs(jobs, log, stopping.signal);
  return {
    url: `http://${addressOn((app.server.address() as AddressInfo).port)}`,
    grpcAddress: stopGrpc ? addressOn(grpcPort) : null,
    async close() {
      stopping.abort();
      // A keep-alive connection that was busy when closing began would otherwise stay open until it timed out.
      const sweep = setInterval(() => app.server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => app.server.closeAllConnections(), SHUTDOWN_GRACE_MS);
      await Promise.all([app.close(), stopGrpc?.(SHUTDOWN_GRACE_MS), working]);
      clearInterval(sweep);
      clearTimeout(deadline);
      await pipeline.finish().catch((error) => log.error({ err: error }, "could not store withheld content"));
    },
  };
}
