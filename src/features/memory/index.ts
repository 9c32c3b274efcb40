import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { runReflection } from "./jobs.ts";
import { lessonCommand } from "./commands/lesson.ts";
import { memoryCommand } from "./commands/memory.ts";
import { replayCommand } from "./commands/replay.ts";
import { reportCommand } from "./commands/report.ts";
import { memoryRoutes } from "./routes.ts";
import { memoryStores } from "./store/index.ts";

export const memory: Feature<Store> = {
  stores: (engine) => memoryStores(engine),
  routes(app, context) {
    memoryRoutes(app, context as Context);
  },
  commands: [lessonCommand, memoryCommand, replayCommand, reportCommand],
  jobs: ({ store, log }) => [{ task: "run memory", step: (signal) => runReflection(store, log, signal).then(() => 0) }],
};

export type { Lesson } from "./lesson.ts";
export { rate } from "./rating.ts";
export { MemorySettings } from "./settings.ts";
export { settleRecalls } from "./recall-outcomes.ts";
export { eraseMemory, expireRecalls, type MemorySubject } from "./store/erase.ts";
export { reindexMemory } from "./store/index.ts";
export { fingerprintOf } from "./store/memories.ts";
export { indexLessons, indexMemories, type LessonRow, type MemoryRow } from "./store/search.ts";
export { memorySettingsStore } from "./store/settings.ts";
export type { MemoryStores } from "./stores.ts";
