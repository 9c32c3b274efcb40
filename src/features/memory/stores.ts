import type { Engine } from "../../storage/engine.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { FeedbackStores } from "../feedback/index.ts";
import type { RolloutStores } from "../loop/index.ts";
import type { ReleaseStores } from "../releases/index.ts";
import { ChoiceReader } from "./store/choices.ts";
import { LessonStore } from "./store/lesson-writer.ts";
import { MemoryStore } from "./store/memories.ts";
import { RankerStore } from "./store/rankers.ts";
import { RecallStore } from "./store/recalls.ts";
import { ReflectionStore } from "./store/reflections.ts";
import { type MemorySettingsStore, memorySettingsStore } from "./store/settings.ts";

export interface OwnStores {
  memorySettings: MemorySettingsStore;
  lessons: LessonStore;
  memories: MemoryStore;
  recalls: RecallStore;
  choices: ChoiceReader;
  rankers: RankerStore;
  reflections: ReflectionStore;
}

export interface MemoryStores extends OwnStores, ReleaseStores, FeedbackStores, RolloutStores {
  settings: SettingsStore;
}

export const ownStores = (engine: Engine): OwnStores => ({
  memorySettings: memorySettingsStore(engine),
  lessons: new LessonStore(engine, engine.reader),
  memories: new MemoryStore(engine),
  recalls: new RecallStore(engine),
  choices: new ChoiceReader(engine.reader),
  rankers: new RankerStore(engine),
  reflections: new ReflectionStore(engine),
});
