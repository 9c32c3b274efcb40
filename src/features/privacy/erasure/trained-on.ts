// The exports and trainings that a subject's turns went into.
import { senderOf } from "../../../model/users.ts";
import type { Engine } from "../../../storage/engine.ts";
import { findUses, removeUses, type Uses } from "../../ledger/index.ts";
import { cycleStore } from "../../loop/index.ts";
import { cancelTraining, trainingStore } from "../../training/index.ts";
import type { Holdings } from "./holdings.ts";
import type { Sought } from "./person.ts";
import type { TaskCopies } from "./task-copies.ts";

export function usesOf(engine: Engine, subject: Sought, holdings: Holdings, copies: TaskCopies[]): Promise<Uses> {
  const { type, id, agent, names } = subject;
  const rollouts = copies.flatMap(({ rolloutTraceIds }) => rolloutTraceIds);
  return findUses(engine.reader, {
    traceIds: [...holdings.traceIds, ...rollouts, ...(type === "trace" ? [id] : [])],
    conversations: [...holdings.own.conversations, ...(type === "conversation" ? [{ id, agent }] : [])],
    senders: type === "user" ? names.flatMap((name) => [name, senderOf(name)]).map((id) => ({ id, agent })) : [],
  });
}

/** A training that is still open is cancelled, upon which its trainer deletes the examples. */
export async function removeFromTrainings(engine: Engine, uses: Uses, copies: TaskCopies[]): Promise<void> {
  const stores = { cycles: cycleStore(engine), trainings: trainingStore(engine) };
  for (const id of new Set(uses.map(({ entry_id }) => entry_id)))
    await cancelTraining(stores, id, "Cancelled, because a turn that it learns from was erased.");
  for (const { agent } of copies) {
    // A service that was killed leaves its model calls behind.
    const trainings = engine.writer.selectFrom("trainings").select("id").where("agent", "=", agent);
    await engine.writer.deleteFrom("relayed_calls").where("training_id", "in", trainings).execute();
  }
  await removeUses(engine, uses);
}
