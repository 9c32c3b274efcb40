import type { Feature } from "../feature.ts";
import { type StatisticsNeeds, statisticsRoutes } from "./routes.ts";

export const statistics = { routes: statisticsRoutes } satisfies Feature<StatisticsNeeds>;

export { agentMetrics } from "./agent-metrics.ts";
export { compare, examplesOf } from "./breakdown.ts";
export { timelineOf } from "./periods.ts";
export { toolStatistics, withExamples } from "./tools.ts";
