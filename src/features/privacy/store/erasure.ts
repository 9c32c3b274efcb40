import { writeAudit } from "../../../storage/audit.ts";
import { changeTraces, type Engine, inBatches } from "../../../storage/engine.ts";
import type { Erased, ErasureStore } from "../erasure.ts";
import { countExpired, expire } from "./expiry.ts";
import { findHoldings, type Holdings } from "./holdings.ts";
import { forget, previewForgetting } from "./memories.ts";
import { identify, type Sought } from "./person.ts";
import { removeFeedback, removeTraces, TRACES_PER_COMMIT } from "./remove-traces.ts";
import { buryTraces, gravesOfSubject } from "./stay-erased.ts";
import { findTaskCopies, removeFromCycles, type TaskCopies } from "./task-copies.ts";
import { bury, type Grave } from "./tombstones.ts";

interface Survey extends Holdings {
  copies: TaskCopies[];
  counts: Erased;
}

async function survey(engine: Engine, subject: Sought): Promise<Survey> {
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
    await changeTraces(engine, async (tx) => {
      const batch = traceIds.slice(start, start + TRACES_PER_COMMIT);
      await buryTraces(tx, batch);
      await removeTraces(engine, tx, batch);
    });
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

/** Each thing goes before that by which it was found, so that an interrupted erasure finds the rest again. */
async function removeAll(engine: Engine, subject: Sought, found: Survey): Promise<void> {
  const { own, traceIds, feedbackIds, tasks, copies } = found;
  const unclaimed = own.conversations.map(({ agent, id }): Grave => ["unclaimed", id, agent]);
  await changeTraces(engine, (tx) => bury(tx, unclaimed));
  for (const ofAgent of copies) {
    await removeFromCycles(engine, ofAgent);
    await removeInCommits(engine, ofAgent.rolloutTraceIds);
  }
  await removeTasks(engine, tasks);
  await removeInCommits(engine, [...new Set(traceIds).difference(new Set(own.named))]);
  await removeFeedback(engine.writer, feedbackIds);
  await engine.writer.transaction().execute((tx) => forget(engine, tx, subject, found));
  await removeInCommits(engine, own.named);
}

export function erasureStore(engine: Engine): ErasureStore {
  return {
    preview: async (subject) => (await survey(engine, await identify(engine, subject))).counts,

    async erase(given, actor, rewriteFiles = true) {
      const subject = await identify(engine, given);
      // First, so that nothing of the subject arrives unseen.
      await changeTraces(engine, (tx) => bury(tx, gravesOfSubject(subject)));
      const found = await survey(engine, subject);
      const { files_rewritten, ...details } = found.counts;
      // The log can never be changed, so it does not say who was erased.
      await writeAudit(engine.writer, { actor, action: `erase.${subject.type}`, agent: subject.agent, details });
      await removeAll(engine, subject, found);
      return { ...details, files_rewritten: rewriteFiles && (await engine.wipe()) };
    },

    countExpired: (before) => countExpired(engine.reader, before),
    expire: (before, signal) => expire(engine, before, signal),
    wipe: () => engine.wipe(),
  };
}
