import { Registry } from "prom-client";
import { agentMetrics } from "../features/statistics/index.ts";
import { refuseBound } from "../model/caller.ts";
import type { App, Context } from "./context.ts";

export function serviceRoutes(app: App, { store, metrics }: Context): void {
  const tags = ["service"];
  const [open, read] = [{ access: "public" }, { access: "read" }] as const;

  app.get("/healthz", { config: open, schema: { tags, summary: "Whether the process is up" } }, async () => ({
    status: "ok",
  }));

  app.get("/readyz", { config: open, schema: { tags, summary: "Whether the store takes writes" } }, async () => {
    await store.checkWritable();
    return { status: "ready" };
  });

  app.get("/metrics", { config: read, schema: { tags, summary: "Prometheus metrics" } }, async (request, reply) => {
    refuseBound(request.caller);
    const registry = Registry.merge([metrics.registry, await agentMetrics(store)]);
    return reply.type(registry.contentType).send(await registry.metrics());
  });

  app.get("/openapi.json", { config: read, schema: { tags, summary: "This description" } }, async () => app.swagger());
}
