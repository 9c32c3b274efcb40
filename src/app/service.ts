import type { AddressInfo } from "node:net";
import type { FastifyBaseLogger } from "fastify";
import { collectDefaultMetrics, Gauge, type Registry } from "prom-client";
import { trustsLoopback } from "../features/access/index.ts";
import type { ListedProject } from "../features/projects/index.ts";
import { type Job, runJobs } from "../lib/jobs.ts";
import { messageOf } from "../lib/text.ts";
import type { SingleSignOn } from "../model/single-sign-on.ts";
import { openPipeline } from "../pipeline/index.ts";
import { type AppContext, buildApp, type Holding } from "./app.ts";
import { frontDoor } from "./front-door.ts";
import { giveBackMemory } from "./give-back-memory.ts";
import { finishPipeline, jobsOf, type OpenProject, openProject, type WorkOptions } from "./open-project.ts";
import { type OpeningOptions, OpenProjects } from "./open-projects.ts";
import type { TraceLinks } from "./service-routes.ts";
import type { Store } from "./store.ts";

export interface ServiceOptions extends TraceLinks, WorkOptions, OpeningOptions {
  host: string;
  port: number;
  /** No gRPC when 0 or left out. */
  grpcPort?: number;
  requireKeys?: boolean;
  publicUrl?: string;
  singleSignOn?: SingleSignOn;
  demo?: boolean;
}

export interface Service {
  url: string;
  /** Null when gRPC is off or its port was taken. */
  grpcAddress: string | null;
  /** Stops taking requests, answers those in hand and stops background work. The store stays open. */
  close(): Promise<void>;
}

const SHUTDOWN_GRACE_MS = 8000;
const DROP_MS = 60_000;

/** They concern the whole service, so only `default` shows them. */
function addProcessMetrics(register: Registry, projects: OpenProjects): void {
  collectDefaultMetrics({ register });
  new Gauge({
    name: "spanwheel_open_projects",
    help: "Projects that are open in this process, besides default",
    registers: [register],
    collect() {
      this.set(projects.count);
    },
  });
}

export async function startService(store: Store, options: ServiceOptions, log: FastifyBaseLogger): Promise<Service> {
  const { host, port, grpcPort, publicUrl, singleSignOn, demo } = options;
  const pipeline = await openPipeline(store, log, options.maxRequestBytes);
  const closeProject = (id: string): Promise<void> => projects.close(id);
  const context: AppContext = {
    store,
    log,
    publicUrl,
    singleSignOn,
    demo,
    trustsLoopback: trustsLoopback(options),
    closeProject,
  };
  async function open(listed: ListedProject, hold: Holding): Promise<OpenProject> {
    const project = listed.name;
    const own = { ...context, project, store: await store.openProject(listed), log: log.child({ project }) };
    return openProject(own, { ...options, openApi: () => app.swagger() }, hold);
  }
  const projects = new OpenProjects(store.projects, open, log, options);
  addProcessMetrics(pipeline.metrics, projects);
  const door = frontDoor(context, pipeline, projects);
  const app = await buildApp(context, pipeline, options, door.guard);
  await app.listen({ host, port });

  const addressOn = (number: number | undefined): string => `${host.includes(":") ? `[${host}]` : host}:${number}`;
  const hosts = (app.addresses() as AddressInfo[]).map(({ address }) => address);
  // A Collector or Jaeger beside us often holds 4317, which is no reason to refuse HTTP.
  const stopGrpc = grpcPort
    ? await pipeline
        .listenGrpc(hosts, grpcPort, door.grpc)
        .catch((error) => log.warn({ reason: messageOf(error) }, "OTLP/gRPC is off"))
    : undefined;

  const stopping = new AbortController();
  const dropping: Job = {
    task: "remove the store of a deleted project",
    step: () => store.projects.dropLeftOver().then(() => DROP_MS),
    retryMs: DROP_MS,
  };
  const jobs = [
    ...jobsOf(context, pipeline, options),
    projects.job,
    dropping,
    giveBackMemory(() => projects.closedSoFar),
  ];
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
      await Promise.all([finishPipeline(pipeline, context), projects.closeAll()]);
    },
  };
}
