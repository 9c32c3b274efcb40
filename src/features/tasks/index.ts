import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { taskCommand } from "./commands/task.ts";
import { taskRoutes } from "./routes.ts";
import { taskStore } from "./store.ts";

export const tasks: Feature<Store> = {
  stores: (engine) => ({ tasks: taskStore(engine) }),
  routes(app, context) {
    taskRoutes(app, context as Context);
  },
  commands: [taskCommand],
};
