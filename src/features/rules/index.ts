import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Feature } from "../feature.ts";
import { rebuildCommand } from "./commands/rebuild.ts";
import { ruleCommand } from "./commands/rule.ts";
import { ruleRoutes } from "./routes.ts";

export const rules = {
  routes: ruleRoutes,
  commands: [ruleCommand, rebuildCommand],
} satisfies Feature<TrajectoryStores>;

export { awaitRebuild, deriveStale } from "./commands/rebuild.ts";
