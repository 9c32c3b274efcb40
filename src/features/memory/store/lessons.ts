import type { Db, Engine } from "../../../storage/engine.ts";
import { LessonWriter } from "./lesson-writer.ts";

export const lessonWriter = (engine: Engine, tx: Db): LessonWriter => new LessonWriter(engine, tx); // TEMP
export const serveLessons = (engine: Engine, tx: Db, agent: string, digest: string | null): Promise<void> =>
  lessonWriter(engine, tx).serve(agent, digest); // TEMP
