import type { Derived } from "../../analysis/derived.ts";
import type { StoredFeedback, TargetType } from "../../api/feedback.ts";
import { EVERY_AGENT, policyOf, strictest } from "../../model/content-policy.ts";
import { maskFeedback } from "../../model/masks.ts";
import { readPolicies } from "../content-policies.ts";
import { type Db, type Engine, inBatches } from "../engine.ts";
import { feedbackRow } from "../feedback.ts";
import { assessFeedback } from "./assess.ts";

/** An evaluator's spans came under its own policy. Its words come under that of the turn, or of all if none is known. */
async function screened(tx: Db, given: StoredFeedback[]): Promise<StoredFeedback[]> {
  const policies = await readPolicies(tx);
  const targetsOf = (type: TargetType): string[] => [
    ...new Set(given.flatMap(({ target }) => (target.type === type ? target.id : []))),
  ];
  const responding = await inBatches(targetsOf("response_id"), (names) =>
    tx
      .selectFrom("turn_aliases")
      .innerJoin("turns", (join) =>
        join.onRef("turns.trace_key", "=", "turn_aliases.trace_key").onRef("id", "=", "turn_id"),
      )
      .select(["name", "agent"])
      .distinct()
      .where("name", "in", names)
      .where("is_guess", "=", 0),
  );
  const inTraces = await inBatches(targetsOf("trace_id"), (ids) =>
    tx
      .selectFrom("traces")
      .innerJoin("turns", "turns.trace_key", "traces.key")
      .select(["trace_id as name", "agent"])
      .distinct()
      .where("trace_id", "in", ids),
  );
  const byTarget = Map.groupBy([...responding, ...inTraces], ({ name }) => name);
  const ofAll = strictest([policyOf(policies, EVERY_AGENT), ...policies]);
  return given.map((feedback) => {
    const agents = feedback.agent ? [feedback.agent] : byTarget.get(feedback.target.id)?.map(({ agent }) => agent);
    return maskFeedback(feedback, agents ? strictest(agents.map((agent) => policyOf(policies, agent))) : ofAll);
  });
}

/** Which turn an event is about can change as more of its trace arrives, and so can words that were withheld. */
async function readdress(tx: Db, known: StoredFeedback[]): Promise<void> {
  const rows = new Map(known.map((feedback) => [feedback.id, feedbackRow(feedback)]));
  const stored = await inBatches([...rows.keys()], (ids) =>
    tx.selectFrom("feedback").select(["id", "agent", "target_type", "target", "detail"]).where("id", "in", ids),
  );
  for (const held of stored) {
    const { agent, target_type, target, detail } = rows.get(held.id) ?? held;
    if (agent !== held.agent || target !== held.target || detail !== held.detail)
      await tx.updateTable("feedback").set({ agent, target_type, target, detail }).where("id", "=", held.id).execute();
  }
}

/** Each event becomes feedback once, so what was withdrawn or erased does not return with a retry or a rebuild. */
export async function writeEvaluations(engine: Engine, tx: Db, byTrace: Map<number, Derived>): Promise<void> {
  const events = [...byTrace].flatMap(([trace_key, { feedback = [] }]) =>
    feedback.map(({ id }) => ({ trace_key, feedback_id: id })),
  );
  if (events.length === 0) return;
  const noted = await engine.insertAll(tx, events, (batch) =>
    tx
      .insertInto("evaluations")
      .values(batch)
      .onConflict((conflict) => conflict.doNothing())
      .returning("feedback_id"),
  );
  const newIds = new Set(noted.map(({ feedback_id }) => feedback_id));
  const said = [...byTrace.values()].flatMap(({ feedback = [] }) => feedback);
  const given = await screened(tx, said);
  const { fresh = [], known = [] } = Object.groupBy(given, ({ id }) => (newIds.has(id) ? "fresh" : "known"));
  await engine.insertAll(tx, fresh.map(feedbackRow), (batch) =>
    tx
      .insertInto("feedback")
      .values(batch)
      .onConflict((conflict) => conflict.doNothing()),
  );
  await readdress(tx, known);
  await assessFeedback(
    engine,
    tx,
    given.map(({ id }) => id),
  );
}

/** Feedback that was made from a trace's events and is still held, with that trace, which holds its text as well. */
export const findEvaluations = (
  db: Db,
  by: "feedback_id" | "trace_id",
  ids: string[],
): Promise<{ feedback_id: string; trace_id: string }[]> =>
  inBatches(ids, (batch) =>
    db
      .selectFrom("traces")
      .innerJoin("evaluations", "evaluations.trace_key", "traces.key")
      .innerJoin("feedback", "feedback.id", "feedback_id")
      .select(["feedback_id", "trace_id"])
      .where(by, "in", batch),
  );
