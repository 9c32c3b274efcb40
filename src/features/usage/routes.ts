import { type App, serve } from "../../api/server.ts";
import { type Days, type UsageOfProject, usageApi } from "../../api/usage.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import { refuseBound } from "../../model/caller.ts";
import { sendCsv } from "../csv.ts";
import type { Context } from "../feature.ts";
import { AMOUNTS } from "./days.ts";
import type { UsageStore } from "./store.ts";

export interface UsageStores {
  usage: UsageStore;
  usageOfProjects(range: Days): Promise<UsageOfProject[]>;
}

export function usageRoutes(app: App, { store: { usage, usageOfProjects } }: Context<UsageStores>): void {
  serve(app, usageApi, {
    "GET /v1/usage": async ({ caller, query: { format, ...range } }, reply) => {
      refuseBound(caller);
      const report = await usage.report(range);
      if (format === "json") return report;
      return sendCsv(reply, "usage", ["day", ...AMOUNTS], { items: report.days, total: report.days.length });
    },
    "GET /v1/usage/projects": async ({ query: { format, ...range } }, reply) => {
      const items = await usageOfProjects(range);
      if (format === "json") return { items };
      const rows = items.flatMap(({ project, days }) => days.map((day) => ({ project, ...day })));
      return sendCsv(reply, "usage-of-projects", ["project", "day", ...AMOUNTS], { items: rows, total: rows.length });
    },
    "GET /v1/quota": async ({ caller }, reply) => {
      refuseBound(caller);
      return withVersion(reply, await usage.quota());
    },
    "PUT /v1/quota": ({ caller, body }, reply) =>
      unlessChanged(
        reply,
        () => usage.quota(),
        () => usage.setQuota(body, caller.name),
      ),
  });
}
