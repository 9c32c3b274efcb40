import { sql } from "kysely";
import type { EvidenceLink, Lesson } from "../../../api/lessons.ts";
import type { AuditEntry } from "../../../model/audit.ts";
import { writeAudit } from "../../../storage/audit.ts";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import { jobQueue } from "../../../storage/jobs.ts";
import { LESSON_SEARCH, REFLECTION } from "../../../storage/memory-tables.ts";
import { noteUnwiped } from "../../../storage/wiping.ts";
import { releaseLock } from "../../releases/index.ts";
import { type Evidence, idsOf } from "../lesson.ts";
import { LessonReader } from "./lesson-reader.ts";
import { serveRanker } from "./rankers.ts";
import { indexLessons, keysOf, type LessonRow } from "./search.ts";
import { countStems } from "./vocabulary.ts";

/** Says how many went. A served lesson is left, whatever happened since the caller looked. */
export async function removeLessons(engine: Engine, tx: Db, ids: string[]): Promise<number> {
  const unserved = tx.deleteFrom("lessons").where("status", "!=", "served").returning(["key", "id"]);
  const removed = await inBatches(ids, (batch) => unserved.where("id", "in", batch));
  await engine.rankedIndex(LESSON_SEARCH).remove(tx, keysOf(removed));
  await inBatches(idsOf(removed), async (batch) => {
    const links = await tx.deleteFrom("lesson_evidence").where("lesson_id", "in", batch).returning("id").execute();
    // Otherwise evidence that still waits for reflection would bring the lesson back.
    await jobQueue(REFLECTION, tx).finish(idsOf(links));
    await tx.deleteFrom("lesson_counts").where("lesson_id", "in", batch).execute();
    return tx.updateTable("lessons").set({ replaced_by: null }).where("replaced_by", "in", batch).execute();
  });
  return removed.length;
}

/** Works in a transaction that holds the agent's release lock, since each activation changes its lessons too. */
export class LessonWriter extends LessonReader {
  async add(lessons: Lesson[]): Promise<void> {
    const values = lessons.map((lesson) => ({ ...lesson, created_at: Date.parse(lesson.created_at) }));
    const rows = await inBatches(values, (batch) => this.db.insertInto("lessons").values(batch).returningAll());
    await indexLessons(this.engine, this.db, rows);
  }

  /** Evidence that a lesson already has is not added again. */
  async link(lesson_id: string, links: EvidenceLink[]): Promise<void> {
    const rows = links.map((link) => ({
      ...link,
      lesson_id,
      is_source: Number(link.is_source),
      at: Date.parse(link.at),
    }));
    const insert = this.db.insertInto("lesson_evidence").onConflict((conflict) => conflict.doNothing());
    await inBatches(rows, (batch) => insert.values(batch));
  }

  /** A lesson that is served stays so. */
  async setStatus(
    id: string,
    status: "proposed" | "dismissed" | "replaced",
    replaced_by: string | null = null,
  ): Promise<void> {
    const unserved = this.db.updateTable("lessons").where("status", "!=", "served");
    await unserved.set({ status, replaced_by }).where("id", "=", id).execute();
  }

  /** Points a lesson, and those that it replaced, at its successor. */
  async replace(id: string, replaced_by: string): Promise<void> {
    await this.db
      .updateTable("lessons")
      .set({ replaced_by })
      .where((eb) => eb("id", "=", id).or("replaced_by", "=", id))
      .where("id", "!=", replaced_by)
      .execute();
    await this.setStatus(id, "replaced", replaced_by);
  }

  async remove(id: string): Promise<void> {
    await removeLessons(this.engine, this.db, [id]);
    await noteUnwiped(this.db);
  }

  async addSet(digest: string, ids: string[], ranker_id: string | null): Promise<void> {
    const insert = this.db.insertInto("lesson_sets").onConflict((conflict) => conflict.doNothing());
    await insert.values({ digest, lesson_ids: JSON.stringify(ids), ranker_id }).execute();
  }

  /** Makes a release's lessons and ranker the agent's served ones. */
  async serve(agent: string, digest: string | null): Promise<void> {
    const { engine, db } = this;
    const wanted = new Set(await this.idsIn(digest));
    const current = db.selectFrom("lessons").select("id").where("agent", "=", agent).where("status", "=", "served");
    const served = new Set(idsOf(await current.execute()));
    const move = (ids: Set<string>, status: "served" | "retired"): Promise<LessonRow[]> =>
      inBatches([...ids], (batch) => db.updateTable("lessons").set({ status }).where("id", "in", batch).returningAll());
    const moved = [
      ...(await move(served.difference(wanted), "retired")),
      ...(await move(wanted.difference(served), "served")),
    ];
    await engine.rankedIndex(LESSON_SEARCH).remove(db, keysOf(moved));
    await indexLessons(engine, db, moved);
    await countStems(db, agent, moved);
    await serveRanker(db, agent, digest);
  }

  audit(entry: AuditEntry): Promise<void> {
    return writeAudit(this.db, entry);
  }
}

export class LessonStore extends LessonReader {
  /** Fills in what links to this evidence did not yet know of its turn. */
  async locate({ id, type, at, ...turn }: Evidence): Promise<void> {
    const filled = Object.entries(turn).map(([column, value]) => [column, sql`coalesce(${sql.ref(column)}, ${value})`]);
    await this.engine.writer
      .updateTable("lesson_evidence")
      .set(Object.fromEntries(filled))
      .where("id", "=", id)
      .execute();
  }

  /** Runs `change` atomically, while nobody else changes this agent's lessons or releases. */
  change<T>(agent: string, change: (lessons: LessonWriter) => Promise<T>): Promise<T> {
    return this.engine.exclusively(releaseLock(agent), (tx) => change(new LessonWriter(this.engine, tx)));
  }
}
