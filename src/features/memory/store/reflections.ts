import { type SqlBool, sql } from "kysely";
import { DAY } from "../../../lib/time.ts";
import { countOf, type Engine } from "../../../storage/engine.ts";
import { type JobQueue, jobQueue } from "../../../storage/jobs.ts";
import { REFLECTION } from "../../../storage/memory-tables.ts";
import { idsOf } from "../lesson.ts";

/** On PostgreSQL a row can be committed after others with higher keys, so the search starts this far back. */
const LATE_KEYS = 1000;
const IS_SEEN = sql<SqlBool>`exists (select 1 from jobs where jobs.id = feedback.id and jobs.kind = ${REFLECTION})`;

export class ReflectionStore {
  /** By the id of feedback or of a failed turn. Feedback that teaches nothing is a finished job. */
  readonly queue: JobQueue;
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.queue = jobQueue(REFLECTION, engine.writer, engine.reader);
    this.#engine = engine;
  }

  /** The ids of feedback that the queue does not know, oldest first. */
  async unseenFeedback(limit: number): Promise<string[]> {
    const feedback = this.#engine.reader.selectFrom("feedback").select(["key", "id"]);
    const newest = await feedback.where(IS_SEEN).orderBy("key", "desc").limit(1).executeTakeFirst();
    const unseen = feedback.where((eb) => eb.not(IS_SEEN)).where("key", ">", (newest?.key ?? 0) - LATE_KEYS);
    return idsOf(await unseen.orderBy("key").limit(limit).execute());
  }

  /** Counts a model call against the agent's allowance, unless the last 24 hours have used that up. */
  spend(agent: string, calls: number): Promise<boolean> {
    return this.#engine.exclusively(`reflections:${agent}`, async (tx) => {
      const at = Date.now();
      await tx
        .deleteFrom("reflection_calls")
        .where("agent", "=", agent)
        .where("at", "<", at - DAY)
        .execute();
      const count = await countOf(tx.selectFrom("reflection_calls").where("agent", "=", agent));
      if (count < calls) await tx.insertInto("reflection_calls").values({ agent, at }).execute();
      return count < calls;
    });
  }

  /** Forgets finished jobs, but not those of stored feedback, which would then be unseen again. */
  async prune(before: number): Promise<void> {
    await this.#engine.writer
      .deleteFrom("jobs")
      .where("kind", "=", REFLECTION)
      .where("due_at", "is", null)
      .where("queued_at", "<", before)
      .where(sql<SqlBool>`not exists (select 1 from feedback where feedback.id = jobs.id)`)
      .execute();
  }
}
