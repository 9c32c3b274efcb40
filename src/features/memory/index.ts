import type { Feature } from "../feature.ts";
import type { ArmLessons } from "../loop/index.ts";
import type { LessonSets } from "../releases/index.ts";
import { withLessons, withoutSourcesOf } from "./candidate-recall.ts";
import { lessonCommand } from "./commands/lesson.ts";
import { memoryCommand } from "./commands/memory.ts";
import { rankerCommand } from "./commands/ranker.ts";
import { replayCommand } from "./commands/replay.ts";
import { memoryJobs } from "./jobs.ts";
import { lessonRoutes } from "./lesson-routes.ts";
import { rankerRoutes } from "./ranker/routes.ts";
import { recallRoutes } from "./recall-routes.ts";
import { changedSet, differenceOf } from "./release-lessons.ts";
import { replayRoutes } from "./replay-routes.ts";
import { memoryRoutes } from "./routes.ts";
import { LessonReader } from "./store/lesson-reader.ts";
import { LessonWriter } from "./store/lesson-writer.ts";
import { type MemoryStores, type OwnStores, ownStores } from "./stores.ts";

export const memory = {
  stores(engine) {
    const own = ownStores(engine);
    const lessonSets: LessonSets = {
      difference: (from, to, db) => differenceOf(new LessonReader(engine, db), from, to),
      change: (tx, agent, base, change) => changedSet(new LessonWriter(engine, tx), agent, base, change),
      serve: (tx, agent, digest) => new LessonWriter(engine, tx).serve(agent, digest),
      recalledIn: (turnIds) => own.recalls.madeIn(turnIds),
    };
    const armLessons: ArmLessons = {
      withLessons: (agent, dispatch) => withLessons(own, agent, dispatch),
      withoutSourcesOf: (digest, tasks) => withoutSourcesOf(own, digest, tasks),
    };
    return { ...own, lessonSets, armLessons };
  },
  routes(app, { store }) {
    for (const addRoutes of [recallRoutes, lessonRoutes, memoryRoutes, rankerRoutes, replayRoutes])
      addRoutes(app, store);
  },
  commands: [lessonCommand, memoryCommand, rankerCommand, replayCommand],
  jobs: memoryJobs,
} satisfies Feature<MemoryStores, OwnStores>;

// Pure rules, which are tested by tables of cases.
export { shouldRetire } from "./counts.ts";
export { drawFor } from "./holdout.ts";
export { predictionOf } from "./judge-report.ts";
export { liftOf } from "./lift.ts";
export { weigh } from "./ranker/gain.ts";
export { covers, queryWordsOf, relevanceTo, saysTheSame } from "./similarity.ts";
export { eraseMemory, expireRecalls, type MemorySubject } from "./store/erase.ts";
export { fingerprintOf } from "./store/memories.ts";
export { indexLessons, indexMemories, type LessonRow, type MemoryRow, reindexMemory } from "./store/search.ts";
export { memorySettingsStore } from "./store/settings.ts";
export type { MemoryStores } from "./stores.ts";
