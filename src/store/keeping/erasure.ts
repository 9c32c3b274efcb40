import type { Erased, ErasureStore, Subject } from "../../keeping/erasure.ts";
import { writeAudit } from "../audit.ts";
import { changeTraces, type Db, type Engine, inBatches } from "../engine.ts";
import { TURN_ID } from "../feedback.ts";
import { expireRecalls } from "../memory/erase.ts";
import { findHoldings, type Holdings } from "./holdings.ts";
import { forget, previewForgetting } from "./memories.ts";
import { removeFeedback, removeTraces, TRACES_PER_COMMIT } from "./remove-traces.ts";
import { findTaskCopies, removeFromCycles, type TaskCopies } from "./task-copies.ts";

interface Survey extends Holdings {
  copies: TaskCopies[];
  counts: Erased;
}

async function survey(engine: Engine, subject: Subject): Promise<Survey> {
  const holdings = await findHoldings(engine, subject);
  const { traceIds, turns, ownTurns, feedbackIds, tasks } = holdings;
  const copies = await findTaskCopies(engine, holdings);
  const stored = await inBatches(traceIds, (ids) =>
    engine.reader.selectFrom("traces").select("key").where("trace_id", "in", ids).execute(),
  );
  const counts = {
    traces: stored.length,
    turns: ownTurns,
    other_turns: Math.max(0, turns.length - ownTurns),
    feedback: feedbackIds.length,
    ...(await previewForgetting(engine, subject, holdings)),
    tasks: tasks.length,
    rollouts: copies.flatMap(({ rolloutTraceIds }) => rolloutTraceIds).length,
    files_rewritten: false,
  };
  return { ...holdings, copies, counts };
}

async function removeInCommits(engine: Engine, traceIds: string[]): Promise<void> {
  for (let start = 0; start < traceIds.length; start += TRACES_PER_COMMIT) {
    await changeTraces(engine, (tx) => removeTraces(engine, tx, traceIds.slice(start, start + TRACES_PER_COMMIT)));
  }
}

/** Unlike a task that an operator removes, an erased one leaves no hash of its text behind. */
async function removeTasks(engine: Engine, tasks: Holdings["tasks"]): Promise<void> {
  for (const [agent, ofAgent] of Map.groupBy(tasks, ({ agent }) => agent)) {
    await engine.exclusively(`tasks:${agent}`, (tx) =>
      inBatches(
        ofAgent.map(({ id }) => id),
        (ids) => tx.deleteFrom("tasks").where("agent", "=", agent).where("id", "in", ids).execute(),
      ),
    );
  }
}

export function erasureStore(engine: Engine): ErasureStore {
  const { reader, writer } = engine;
  const expired = (db: Db, before: Date) => db.selectFrom("traces").where("received_at", "<", before.getTime());

  async function expireBatch(tx: Db, before: Date): Promise<number> {
    const rows = await expired(tx, before).select("trace_id").orderBy("received_at").limit(TRACES_PER_COMMIT).execute();
    await removeTraces(
      engine,
      tx,
      rows.map(({ trace_id }) => trace_id),
    );
    return rows.length;
  }

  return {
    preview: async (subject) => (await survey(engine, subject)).counts,

    async erase(subject, actor, rewriteFiles = true) {
      const found = await survey(engine, subject);
      const { traceIds, feedbackIds, tasks, copies, counts } = found;
      const { files_rewritten, ...details } = counts;
      // The log can never be changed, so it does not say who was erased.
      await writeAudit(writer, { actor, action: `erase.${subject.type}`, agent: subject.agent, details });
      // Each thing goes before that by which it was found.
      for (const ofAgent of copies) {
        await removeFromCycles(engine, ofAgent);
        await removeInCommits(engine, ofAgent.rolloutTraceIds);
      }
      await removeTasks(engine, tasks);
      await removeFeedback(writer, feedbackIds);
      await writer.transaction().execute((tx) => forget(engine, tx, subject, found));
      await removeInCommits(engine, traceIds);
      return { ...counts, files_rewritten: rewriteFiles && (await engine.wipe()) };
    },

    async countExpired(before) {
      const { count } = await expired(reader, before)
        .select((eb) => eb.fn.countAll<number>().as("count"))
        .executeTakeFirstOrThrow();
      return count;
    },

    async expire(before, signal) {
      if (!(await expired(reader, before).select("key").limit(1).executeTakeFirst())) return 0;
      let total = 0;
      for (let removed = TRACES_PER_COMMIT; removed === TRACES_PER_COMMIT; total += removed) {
        if (signal?.aborted) return total;
        removed = await changeTraces(engine, (tx) => expireBatch(tx, before));
      }
      await writer.deleteFrom("feedback").where("given_at", "<", before.getTime()).where(TURN_ID, "is", null).execute();
      await expireRecalls(writer, before);
      await engine.wipe();
      return total;
    },

    wipe: () => engine.wipe(),
  };
}
