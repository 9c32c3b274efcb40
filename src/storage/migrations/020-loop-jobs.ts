import { type Kysely, sql } from "kysely";

const MOVED = {
  cycles: ["holder", "locked_until"],
  rollouts: ["state", "attempts", "queued_at", "lease_hash", "expires_at"],
};

/** Open cycles, rollouts and the judge's pauses move to the job queue. Leases that are held stay good. */
export async function queueLoopWork(db: Kysely<unknown>): Promise<void> {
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
