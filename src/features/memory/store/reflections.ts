import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import type { ReflectionStore } from "../stores.ts";

/** On PostgreSQL a row can be committed after others with higher keys, so the search starts this far back. */
const LATE_KEYS = 1000;

export async function finishOccasions(tx: Db, ids: string[]): Promise<void> {
  await inBatches([...new Set(ids)], (batch) =>
    tx
      .insertInto("reflections")
      .values(batch.map((id) => ({ id, noted_at: Date.now(), attempts: 0, due_at: null })))
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ due_at: null }))
      .execute(),
  );
}

export function reflectionStore(engine: Engine): ReflectionStore {
  const { reader, writer } = engine;
  return {
    async unseenFeedback(limit) {
      const feedback = (isSeen: boolean) =>
        reader.selectFrom("feedback").where((eb) => {
          const seen = eb.exists(
            eb.selectFrom("reflections").select("id").whereRef("reflections.id", "=", "feedback.id"),
          );
          return isSeen ? seen : eb.not(seen);
        });
      const newest = await feedback(true).select("key").orderBy("key", "desc").limit(1).executeTakeFirst();
      const rows = await feedback(false)
        .select("id")
        .where("key", ">", (newest?.key ?? 0) - LATE_KEYS)
        .orderBy("key")
        .limit(limit)
        .execute();
      return rows.map(({ id }) => id);
    },
    async note(entries) {
      await inBatches(entries, (batch) =>
        writer
          .insertInto("reflections")
          .values(batch.map(({ id, dueAt }) => ({ id, noted_at: Date.now(), attempts: 0, due_at: dueAt })))
          .onConflict((conflict) => conflict.column("id").doNothing())
          .execute(),
      );
    },
    async claim(now, until) {
      const due = reader.selectFrom("reflections").select("id").where("due_at", "<=", now).orderBy("due_at").limit(1);
      const next = await due.executeTakeFirst();
      // Whoever moves the time first has it.
      return (
        next &&
        writer
          .updateTable("reflections")
          .set((eb) => ({ due_at: until, attempts: eb("attempts", "+", 1) }))
          .where("id", "=", next.id)
          .where("due_at", "<=", now)
          .returning(["id", "attempts"])
          .executeTakeFirst()
      );
    },
    async putOff(id, due_at) {
      await writer
        .updateTable("reflections")
        .set({ due_at })
        .where("id", "=", id)
        .where("due_at", "is not", null)
        .execute();
    },
    spend: (agent, { calls, since }) =>
      engine.exclusively(`reflections:${agent}`, async (tx) => {
        await tx.deleteFrom("reflection_calls").where("agent", "=", agent).where("at", "<", since).execute();
        const { count } = await tx
          .selectFrom("reflection_calls")
          .select((eb) => eb.fn.countAll<number>().as("count"))
          .where("agent", "=", agent)
          .executeTakeFirstOrThrow();
        if (count < calls) await tx.insertInto("reflection_calls").values({ agent, at: Date.now() }).execute();
        return count < calls;
      }),
    async prune(before) {
      await writer
        .deleteFrom("reflections")
        .where("due_at", "is", null)
        .where("noted_at", "<", before)
        .where((eb) =>
          eb.not(eb.exists(eb.selectFrom("feedback").select("key").whereRef("feedback.id", "=", "reflections.id"))),
        )
        .execute();
    },
  };
}
