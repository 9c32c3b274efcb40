import { changeTraces, type Db, type Engine } from "../../../storage/engine.ts";
import { TURN_ID } from "../../feedback/index.ts";
import { expireRecalls } from "../../memory/index.ts";
import { removeTraces, TRACES_PER_COMMIT } from "./remove-traces.ts";
import { noteUnwiped, wipeIfDue } from "./wiping.ts";

const expired = (db: Db, before: Date) => db.selectFrom("traces").where("received_at", "<", before.getTime());

export async function countExpired(db: Db, before: Date): Promise<number> {
  const { count } = await expired(db, before)
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .executeTakeFirstOrThrow();
  return count;
}

async function expireBatch(engine: Engine, tx: Db, before: Date): Promise<number> {
  const rows = await expired(tx, before).select("trace_id").orderBy("received_at").limit(TRACES_PER_COMMIT).execute();
  const traceIds = rows.map(({ trace_id }) => trace_id);
  await removeTraces(engine, tx, traceIds);
  if (rows.length > 0) await noteUnwiped(tx);
  return rows.length;
}

/** These grow old whether or not a trace does. */
async function expireLooseRows(tx: Db, before: Date): Promise<void> {
  const { numDeletedRows } = await tx
    .deleteFrom("feedback")
    .where("given_at", "<", before.getTime())
    .where(TURN_ID, "is", null)
    .executeTakeFirstOrThrow();
  if ((await expireRecalls(tx, before)) + Number(numDeletedRows) > 0) await noteUnwiped(tx);
}

export async function expire(engine: Engine, before: Date, signal?: AbortSignal): Promise<number> {
  let total = 0;
  while (await expired(engine.reader, before).select("key").limit(1).executeTakeFirst()) {
    if (signal?.aborted) return total;
    total += await changeTraces(engine, (tx) => expireBatch(engine, tx, before));
  }
  await engine.exclusively("expiry", (tx) => expireLooseRows(tx, before));
  await wipeIfDue(engine);
  return total;
}
