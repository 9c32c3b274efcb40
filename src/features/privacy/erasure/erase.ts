import type { Erased, Subject } from "../../../api/privacy.ts";
import { writeAudit } from "../../../storage/audit.ts";
import { changeTraces, type Engine, inBatches } from "../../../storage/engine.ts";
import { addTombstones, inService, type Tombstone } from "../../../storage/tombstones.ts";
import { removeFeedback } from "../../../storage/traces/assess.ts";
import { markTracesErased } from "../../../storage/traces/keep-out.ts";
import { removeTraces, TRACES_PER_COMMIT } from "../../../storage/traces/remove.ts";
import { entriesWith, type Uses } from "../../ledger/index.ts";
import { findHoldings, type Holdings } from "./holdings.ts";
import { forget, previewForgetting } from "./memories.ts";
import { identify, type Sought } from "./person.ts";
import { findTaskCopies, removeFromCycles, type TaskCopies } from "./task-copies.ts";
import { removeFromTrainings, usesOf } from "./trained-on.ts";

/** Both refuse a user's id that several people have. */
export interface ErasureStore {
  preview(subject: Subject): Promise<Erased>;
  /** Works in short commits. One that is interrupted is finished by erasing the subject again. */
  erase(
    subject: Subject,
    actor: string,
    how?: { rewriteFiles?: boolean; deriveUnread?(): Promise<void> },
  ): Promise<Erased>;
}

interface Survey extends Holdings {
  copies: TaskCopies[];
  uses: Uses;
  counts: Erased;
}

function tombstonesOfSubject({ type, names, agent, places = [] }: Sought): Tombstone[] {
  const scopes = agent === undefined ? [null] : [agent, ...places.map(inService)];
  return names.flatMap((name): Tombstone[] =>
    type === "trace" ? [[type, name]] : scopes.map((scope) => [type, name, scope]),
  );
}

async function survey(engine: Engine, subject: Sought): Promise<Survey> {
  const holdings = await findHoldings(engine, subject);
  const { traceIds, turns, ownTurns, feedbackIds, tasks } = holdings;
  const copies = await findTaskCopies(engine, holdings);
  const uses = await usesOf(engine, subject, holdings, copies);
  const stored = await inBatches(traceIds, (ids) =>
    engine.reader.selectFrom("traces").select("key").where("trace_id", "in", ids),
  );
  const counts = {
    traces: stored.length,
    turns: ownTurns,
    other_turns: Math.max(0, turns.length - ownTurns),
    feedback: feedbackIds.length,
    ...(await previewForgetting(engine, subject, holdings)),
    tasks: tasks.length,
    rollouts: copies.flatMap(({ rolloutTraceIds }) => rolloutTraceIds).length,
    learned_by: await entriesWith(engine.reader, uses),
    files_rewritten: false,
  };
  return { ...holdings, copies, uses, counts };
}

async function removeInCommits(engine: Engine, traceIds: string[]): Promise<void> {
  for (let start = 0; start < traceIds.length; start += TRACES_PER_COMMIT) {
    await changeTraces(engine, async (tx) => {
      const batch = traceIds.slice(start, start + TRACES_PER_COMMIT);
      await markTracesErased(tx, batch);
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
        (ids) => tx.deleteFrom("tasks").where("agent", "=", agent).where("id", "in", ids),
      ),
    );
  }
}

/** Each thing goes before that by which it was found, so that an interrupted erasure finds the rest again. */
async function removeAll(engine: Engine, subject: Sought, found: Survey): Promise<void> {
  const { own, traceIds, feedbackIds, tasks, copies } = found;
  const unclaimed = own.conversations.map(({ agent, id }): Tombstone => ["unclaimed", id, agent]);
  await changeTraces(engine, (tx) => addTombstones(tx, unclaimed));
  for (const ofAgent of copies) {
    await removeFromCycles(engine, ofAgent);
    await removeInCommits(engine, ofAgent.rolloutTraceIds);
  }
  await removeFromTrainings(engine, found.uses, copies);
  await removeTasks(engine, tasks);
  await removeInCommits(engine, [...new Set(traceIds).difference(new Set(own.named))]);
  await engine.writer.transaction().execute((tx) => removeFeedback(engine, tx, feedbackIds));
  await engine.writer.transaction().execute((tx) => forget(engine, tx, subject, found));
  await removeInCommits(engine, own.named);
}

export function erasureStore(engine: Engine): ErasureStore {
  return {
    preview: async (subject) => (await survey(engine, await identify(engine, subject))).counts,

    async erase(given, actor, { rewriteFiles = true, deriveUnread } = {}) {
      const subject = await identify(engine, given);
      // Before the tombstones, after which the index removes a trace with new spans, and so what it leads to is lost.
      const found = await survey(engine, subject);
      await changeTraces(engine, (tx) => addTombstones(tx, tombstonesOfSubject(subject)));
      const { files_rewritten, learned_by, ...counts } = found.counts;
      const details = { ...counts, learned_by: learned_by.map(({ id }) => id) };
      // The log can never be changed, so it does not say who was erased.
      await writeAudit(engine.writer, { actor, action: `erase.${subject.type}`, agent: subject.agent, details });
      await removeAll(engine, subject, found);
      // What came between the survey and the tombstones.
      await deriveUnread?.();
      await removeAll(engine, subject, await survey(engine, subject));
      return { ...counts, learned_by, files_rewritten: rewriteFiles && (await engine.wipe()) };
    },
  };
}
