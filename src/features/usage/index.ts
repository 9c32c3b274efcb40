import type { Feature } from "../feature.ts";
import { quotaCommand } from "./quota-command.ts";
import { type UsageStores, usageRoutes } from "./routes.ts";
import { UsageStore } from "./store.ts";
import { usageCommand } from "./usage-command.ts";

export const usage = {
  stores: (engine, { project }) => ({ usage: new UsageStore(engine, project) }),
  routes: usageRoutes,
  commands: [usageCommand, quotaCommand],
} satisfies Feature<UsageStores, UsageStores>;
