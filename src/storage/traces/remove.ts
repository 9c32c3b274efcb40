import type { TurnSummary } from "../../analysis/summary.ts";
import { type Db, deleteIn, type Engine, inBatches } from "../engine.ts";
import { feedbackOfTurns } from "../feedback.ts";
import { removeFeedback } from "./assess.ts";
import { removeChunks } from "./chunks.ts";
import { writeDerived } from "./derived.ts";
import { turnsIn } from "./find.ts";

/** Few enough that ingest, which waits for the same lock, is not held up for long. */
export const TRACES_PER_COMMIT = 200;

/** The ids of the feedback that reaches these turns. */
export const feedbackOn = async (db: Db, turns: TurnSummary[]): Promise<string[]> =>
  [...(await feedbackOfTurns(db, turns)).values()].flat().map(({ id }) => id);

/** Removes spans, turns, search entries, outlines, feedback and their share of the statistics. Needs `changeTraces`. */
export async function removeTraces(engine: Engine, tx: Db, traceIds: string[]): Promise<void> {
  if (traceIds.length === 0) return;
  const turns = await turnsIn(tx, traceIds);
  // Feedback on a conversation would otherwise pass to the turn before.
  await removeFeedback(engine, tx, await feedbackOn(tx, turns));
  const rollouts = turns.filter(({ kind }) => kind === "rollout");
  for (const [agent, ofAgent] of Map.groupBy(rollouts, ({ agent }) => agent)) {
    await inBatches(
      ofAgent.map(({ id }) => id),
      (ids) => tx.deleteFrom("rollout_scores").where("agent", "=", agent).where("trajectory_id", "in", ids),
    );
  }
  const turnIds = turns.map(({ id }) => id);
  await deleteIn(tx, "jobs", "id", turnIds);
  const removed = await tx.deleteFrom("traces").where("trace_id", "in", traceIds).returning("key").execute();
  const keys = removed.map(({ key }) => key);
  await writeDerived(engine, tx, new Map(), keys);
  await removeChunks(engine, tx, keys);
  await deleteIn(tx, "later_spans", "trace_key", keys);
}
