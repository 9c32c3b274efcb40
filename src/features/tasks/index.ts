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

export { toolCatalogue } from "./catalogue.ts";
export { importTasks } from "./import.ts";
export { MAX_TASKS, MAX_TEXT_LENGTH } from "./limits.ts";
export { mineTasks } from "./mine.ts";
export { LeftOut, type TaskReport, TaskSet } from "./set.ts";
export {
  dayGroup,
  identitiesOf,
  identityOf,
  normalised,
  refuseOverlap,
  splitOf,
  splitTasks,
  unitOf,
} from "./splits.ts";
export { taskStore } from "./store.ts";
export type { StoredTask, TaskStores } from "./stores.ts";
export { type TaskList, taskSplits } from "./tasks.ts";
