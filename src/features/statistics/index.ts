import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { statsRoutes } from "./routes.ts";

export const statistics: Feature<Store> = {
  routes(app, context) {
    statsRoutes(app, context as Context);
  },
};

export { agentMetrics, MAX_AGENTS, MAX_TOOLS } from "./agent-metrics.ts";
export { type OutcomeCounts, ofMetric, outcomeCounts, toolStatistics } from "./tools.ts";
