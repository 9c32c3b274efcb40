import type { Feature } from "../feature.ts";
import { taskCommand } from "./commands/task.ts";
import type { MiningStores } from "./from-turn.ts";
import { taskRoutes } from "./routes.ts";
import { type TaskStores, taskStore } from "./store.ts";

export const tasks = {
  stores: (engine) => ({ tasks: taskStore(engine) }),
  routes: taskRoutes,
  commands: [taskCommand],
} satisfies Feature<MiningStores, Pick<TaskStores, "tasks">>;

export { describeTaskReport } from "./commands/task-text.ts";
export { tasksFromFinding } from "./from-finding.ts";
export { type MiningStores, offerOf, requireOffer, taskFromTurn } from "./from-turn.ts";
export { importTasks } from "./import.ts";
export { mineTasks } from "./mine.ts";
export { profileOf, toolsIn } from "./profile.ts";
export { type RecordedTurn, Recordings } from "./recordings.ts";
export { repeatedFailureIn } from "./repeats.ts";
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
export { type TaskStores, taskStore } from "./store.ts";
export { TaskSet } from "./task-set.ts";
export { runnable, taskSplits } from "./tasks.ts";
