import { serveTasks } from "../../lib/task-thread.ts";
import { perform, type Task } from "./tasks.ts";

serveTasks<Task>(perform);
