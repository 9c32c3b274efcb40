import type { Feature } from "../feature.ts";
import { usageOfProjects } from "./all-projects.ts";
import { quotaCommand } from "./quota-command.ts";
import { type UsageStores, usageRoutes } from "./routes.ts";
import { UsageStore } from "./store.ts";
import { usageCommand } from "./usage-command.ts";

export const usage = {
  stores: (engine, { project, home }) => ({
    usage: new UsageStore(engine, project),
    usageOfProjects: (range) => usageOfProjects(home, range),
  }),
  routes: usageRoutes,
  commands: [usageCommand, quotaCommand],
} satisfies Feature<UsageStores, UsageStores>;
