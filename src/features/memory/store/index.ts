import type { Engine } from "../../../storage/engine.ts";
import type { OwnMemoryStores } from "../stores.ts";
import { lessonStore } from "./lessons.ts";
import { memoryStore } from "./memories.ts";
import { recallStore } from "./recalls.ts";
import { reflectionStore } from "./reflections.ts";
import { memorySettingsStore } from "./settings.ts";

export { eraseMemory, expireRecalls } from "./erase.ts";
export { reindexMemory } from "./search.ts";

export const memoryStores = (engine: Engine): OwnMemoryStores => ({
  memorySettings: memorySettingsStore(engine),
  lessons: lessonStore(engine),
  memories: memoryStore(engine),
  recalls: recallStore(engine),
  reflections: reflectionStore(engine),
});
