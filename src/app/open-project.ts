// One project while it is open: its store, and on it the same pipeline, routes and jobs as `default` has.
import type { App } from "../api/server.ts";
import type { Job } from "../lib/jobs.ts";
import { openPipeline, type Pipeline } from "../pipeline/index.ts";
import { type AppContext, buildProjectApp, type Holding } from "./app.ts";
import { ProjectWork } from "./project-work.ts";
import type { ServiceFacts } from "./service-routes.ts";
import { features } from "./store.ts";

export interface WorkOptions {
  maxRequestBytes?: number;
  /** False serves requests only, leaving background work to another process. */
  background?: boolean;
}

export interface OpenProject {
  app: App;
  pipeline: Pipeline;
  work: ProjectWork;
  /** Spans were waiting for the index, so the first round of the other jobs may not have seen their turns. */
  wasBehind: boolean;
  /** Gives the time at which it is to be opened again. */
  close(): Promise<number>;
}

export function jobsOf(context: AppContext, pipeline: Pipeline, { background = true }: WorkOptions): Job[] {
  if (!background) return [pipeline.releasing];
  const own = features.flatMap((feature) => feature.jobs?.(context) ?? []);
  return [pipeline.releasing, ...pipeline.indexer.jobs, ...(context.store.warehouse?.jobs ?? []), ...own];
}

export const finishPipeline = (pipeline: Pipeline, { log }: AppContext): Promise<void> =>
  pipeline.finish().catch((err) => log.error({ err }, "could not store withheld content"));

/** It takes over the context's store, and closes it even if it cannot be opened. */
export async function openProject(
  context: AppContext,
  options: WorkOptions & ServiceFacts,
  hold: Holding,
): Promise<OpenProject> {
  const { store, log } = context;
  await using failing = new AsyncDisposableStack();
  failing.defer(() => store.close());
  const pipeline = await openPipeline(store, log, options.maxRequestBytes);
  const app = await buildProjectApp(context, pipeline, options, hold);
  const wasBehind = await pipeline.indexer.isBehind();
  const work = new ProjectWork(jobsOf(context, pipeline, options), store.nextQueuedAt, log);
  failing.move();
  async function close(): Promise<number> {
    try {
      await Promise.all([app.close(), work.stop()]);
      await finishPipeline(pipeline, context);
      return options.background === false ? Date.now() : await work.dueAt();
    } finally {
      await store.close();
    }
  }
  return { app, pipeline, work, wasBehind, close };
}
