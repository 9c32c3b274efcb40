import { type Kysely, sql } from "kysely";
import { type Engine, required } from "../engine.ts";

const MOVED = {
  cycles: ["holder", "locked_until"],
  rollouts: ["state", "attempts", "queued_at", "lease_hash", "expires_at"],
};

export async function createJobTable(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const { schema } = db;
  await engine
    .withKey(schema.createTable("jobs"))
    .addColumn("kind", "text", required)
    .addColumn("id", "text", required)
    .addColumn("queued_at", "bigint", required)
    .addColumn("attempts", "integer", required)
    .addColumn("due_at", "bigint")
    .addColumn("holder", "text")
    // The id comes first, as erasure looks for a turn's jobs of every kind.
    .addUniqueConstraint("jobs_by_id", ["id", "kind"])
    .execute();
  await schema.createIndex("jobs_due").on("jobs").columns(["kind", "due_at"]).execute();

  await sql`insert into jobs (kind, id, queued_at, attempts, due_at)
    select 'alert', id, created_at, attempts, due_at from alerts order by created_at`.execute(db);
  await schema.dropIndex("alerts_due").execute();
  for (const column of ["created_at", "attempts", "due_at"])
    await schema.alterTable("alerts").dropColumn(column).execute();

  // Finished reflections move too, or all feedback would be learned from again.
  await sql`insert into jobs (kind, id, queued_at, attempts, due_at)
    select 'reflection', id, noted_at, attempts, due_at from reflections order by noted_at`.execute(db);
  await schema.dropTable("reflections").execute();
  await queueLoopWork(db);
}

/** Open cycles, rollouts and the judge's pauses move to the job queue. Leases that are held stay good. */
async function queueLoopWork(db: Kysely<unknown>): Promise<void> {
  const insert = sql`insert into jobs (kind, id, queued_at, attempts, due_at, holder)`;
  await sql`${insert} select 'cycle', id, started_at, 0, locked_until, holder from cycles
    where ended_at is null order by key`.execute(db);
  await sql`${insert} select 'rollout:' || agent, id, queued_at, attempts,
    case state when 'queued' then 0 when 'leased' then expires_at end, lease_hash from rollouts order by key`.execute(
    db,
  );
  // The pause began at ten minutes, and grew fourfold with each attempt.
  await sql`${insert} select 'judge', trajectory_id, retry_at - pause_ms,
    case pause_ms when 600000 then 1 when 2400000 then 2 when 9600000 then 3 else 4 end, retry_at, null
    from judge_attempts`.execute(db);

  await db.schema.dropTable("judge_attempts").execute();
  await db.schema.dropIndex("rollouts_by_state").execute();
  await db.schema.dropIndex("cycles_by_end").execute();
  for (const [table, columns] of Object.entries(MOVED))
    for (const column of columns) await db.schema.alterTable(table).dropColumn(column).execute();
}
