import { sql } from "kysely";
import { writeAudit } from "../../../storage/audit.ts";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import { LESSON_SEARCH } from "../../../storage/memory-tables.ts";
import { noteUnwiped } from "../../privacy/store/wiping.ts";
import type { LessonStore, LessonWriter } from "../stores.ts";
import { lessonReader } from "./lesson-reader.ts";
import { finishOccasions } from "./reflections.ts";
import { keysOf } from "./rows.ts";
import { indexLessons, type LessonRow } from "./search.ts";
import { countStems } from "./vocabulary.ts";

/** Lessons and releases change under one lock, since each activation changes both. */
export const releaseLock = (agent: string): string => `releases:${agent}`;

/** Says how many went. A served lesson is left, whatever happened since the caller looked. */
export async function removeLessons(engine: Engine, tx: Db, ids: string[]): Promise<number> {
  const removed = await inBatches(ids, (batch) =>
    tx
      .deleteFrom("lessons")
      .where("id", "in", batch)
      .where("status", "!=", "served")
      .returning(["key", "id"])
      .execute(),
  );
  await engine.rankedIndex(LESSON_SEARCH).remove(tx, keysOf(removed));
  await inBatches(
    removed.map(({ id }) => id),
    async (batch) => {
      const links = await tx.deleteFrom("lesson_evidence").where("lesson_id", "in", batch).returning("id").execute();
      // Otherwise evidence that still waits to be studied would bring the lesson back.
      await finishOccasions(
        tx,
        links.map(({ id }) => id),
      );
      await tx.deleteFrom("lesson_counts").where("lesson_id", "in", batch).execute();
      return tx.updateTable("lessons").set({ replaced_by: null }).where("replaced_by", "in", batch).execute();
    },
  );
  return removed.length;
}

/** Makes a set the agent's served lessons, in the transaction that activates its release. */
export async function serveLessons(engine: Engine, tx: Db, agent: string, digest: string | null): Promise<void> {
  const wanted = new Set(await lessonReader(engine, tx).set(digest));
  const rows = await tx
    .selectFrom("lessons")
    .select("id")
    .where("agent", "=", agent)
    .where("status", "=", "served")
    .execute();
  const served = new Set(rows.map(({ id }) => id));
  const move = (ids: Set<string>, status: "served" | "retired"): Promise<LessonRow[]> =>
    inBatches([...ids], (batch) =>
      tx.updateTable("lessons").set({ status }).where("id", "in", batch).returningAll().execute(),
    );
  const moved = [
    ...(await move(served.difference(wanted), "retired")),
    ...(await move(wanted.difference(served), "served")),
  ];
  await engine.rankedIndex(LESSON_SEARCH).remove(tx, keysOf(moved));
  await indexLessons(engine, tx, moved);
  await countStems(tx, agent, moved);
}

export function lessonWriter(engine: Engine, tx: Db): LessonWriter {
  const unserved = tx.updateTable("lessons").where("status", "!=", "served");
  return {
    ...lessonReader(engine, tx),
    async add(lessons) {
      const rows = await inBatches(lessons, (batch) =>
        tx
          .insertInto("lessons")
          .values(batch.map((lesson) => ({ ...lesson, created_at: Date.parse(lesson.created_at) })))
          .returningAll()
          .execute(),
      );
      await indexLessons(engine, tx, rows);
    },
    async link(lesson_id, evidence) {
      await inBatches(evidence, (batch) =>
        tx
          .insertInto("lesson_evidence")
          .values(
            batch.map((link) => ({ ...link, lesson_id, is_source: Number(link.is_source), at: Date.parse(link.at) })),
          )
          .onConflict((conflict) => conflict.columns(["lesson_id", "id"]).doNothing())
          .execute(),
      );
    },
    async setStatus(id, status) {
      await unserved.set({ status, replaced_by: null }).where("id", "=", id).execute();
    },
    async replace(id, replaced_by) {
      await tx
        .updateTable("lessons")
        .set({ replaced_by })
        .where((eb) => eb("id", "=", id).or("replaced_by", "=", id))
        .where("id", "!=", replaced_by)
        .execute();
      await unserved.set({ status: "replaced" }).where("id", "=", id).execute();
    },
    async remove(ids) {
      await removeLessons(engine, tx, ids);
      await noteUnwiped(tx);
    },
    async addSet(digest, ids) {
      await tx
        .insertInto("lesson_sets")
        .values({ digest, lesson_ids: JSON.stringify(ids) })
        .onConflict((conflict) => conflict.column("digest").doNothing())
        .execute();
    },
    audit: (entry) => writeAudit(tx, entry),
  };
}

export const lessonStore = (engine: Engine): LessonStore => ({
  ...lessonReader(engine, engine.reader),
  async locate({ id, type, at, ...turn }) {
    const filled = Object.entries(turn).map(([column, value]) => [column, sql`coalesce(${sql.ref(column)}, ${value})`]);
    await engine.writer.updateTable("lesson_evidence").set(Object.fromEntries(filled)).where("id", "=", id).execute();
  },
  change: (agent, change) => engine.exclusively(releaseLock(agent), (tx) => change(lessonWriter(engine, tx))),
});
