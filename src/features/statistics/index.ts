import type { Feature } from "../feature.ts";
import { breakdownCommand, compareCommand, usersCommand } from "./commands/breakdown.ts";
import { overviewCommand } from "./commands/overview.ts";
import { type StatisticsNeeds, statisticsRoutes } from "./routes.ts";

export const statistics = {
  routes: statisticsRoutes,
  commands: [overviewCommand, breakdownCommand, usersCommand, compareCommand],
} satisfies Feature<StatisticsNeeds>;

export { agentMetrics } from "./agent-metrics.ts";
export { breakdown, compare, readWithExamples } from "./breakdown.ts";
export { costText, FIGURE_HEADERS, figureCells, intervalText, minuteText, shareText } from "./commands/figures-text.ts";
export { timelineOf } from "./periods.ts";
export { toolStatistics, withExamples } from "./tools.ts";
