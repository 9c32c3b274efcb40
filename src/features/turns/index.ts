import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { trajectoriesCommand } from "./commands/trajectories.ts";
import { trajectoryRoutes } from "./routes.ts";

export const turns: Feature<Store> = {
  routes(app, context) {
    trajectoryRoutes(app, context as Context);
  },
  commands: [trajectoriesCommand],
};

export { describeTrajectory } from "./commands/trajectory-tree.ts";
export { findTurn, visibleSpans } from "./queries.ts";
