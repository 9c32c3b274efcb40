// The feedback that names a subject, or was given for a turn of theirs that never came.
import { sql } from "kysely";
import { type Db, inBatches } from "../../../storage/engine.ts";
import type { AgentsId, OwnTraces } from "./own-traces.ts";
import type { Sought } from "./person.ts";

type Found = { id: string; agent: string | null };

/** A user can rate a turn that is not theirs. Of a correction stored by 0.1.0, only the lesson's evidence says who did. */
async function givenBy(db: Db, names: string[]): Promise<Found[]> {
  const evidence = db.selectFrom("lesson_evidence").select("id").where("user_id", "in", names);
  return db
    .selectFrom("feedback")
    .select(["id", "agent"])
    .where((eb) => eb("user_id", "in", names).or("id", "in", evidence))
    .execute();
}

async function strays(db: Db, type: "conversation_id" | "run_id", targets: AgentsId[]): Promise<Found[]> {
  const byId = Map.groupBy(targets, ({ id }) => id);
  const rows = await inBatches([...byId.keys()], (ids) =>
    db
      .selectFrom("feedback")
      .select(["id", "agent", "target"])
      .where("target", "in", ids)
      .where("target_type", "=", type)
      .where("turn_id", "is", null),
  );
  return rows.filter((row) => byId.get(row.target)?.some(({ agent }) => (row.agent ?? agent) === agent));
}

export async function ownFeedback(db: Db, { type, id, agent, names }: Sought, own: OwnTraces): Promise<string[]> {
  const rows = db.selectFrom("feedback").select(["id", "agent"]);
  const naming = {
    trace: async () => [],
    conversation: () => rows.where("target_type", "=", "conversation_id").where("target", "=", id).execute(),
    user: () => givenBy(db, names),
  };
  const inTraces = await inBatches([...own.named, ...own.implied], (ids) =>
    rows.where("target_type", "in", ["trace_id", "trajectory_id"]).where(sql`substr(target, 1, 32)`, "in", ids),
  );
  return [
    ...(await naming[type]()).filter((row) => agent === undefined || row.agent === agent),
    ...inTraces,
    ...(await strays(db, "conversation_id", own.conversations)),
    ...(await strays(db, "run_id", own.runs)),
  ].map((row) => row.id);
}
