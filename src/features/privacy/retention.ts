import type { Retention, RetentionView } from "../../api/privacy.ts";
import { DAY } from "../../lib/time.ts";
import { changeTraces, countOf, type Db, type Engine } from "../../storage/engine.ts";
import { settingsStore } from "../../storage/settings.ts";
import { removeTraces, TRACES_PER_COMMIT } from "../../storage/traces/remove.ts";
import { noteUnwiped, wipeIfDue } from "../../storage/wiping.ts";
import { expireRecalls } from "../memory/index.ts";

const SETTING = "retention";

export interface RetentionStore {
  read(): Promise<Retention>;
  view(retention: Retention): Promise<RetentionView>;
  save(retention: Retention, actor: string): Promise<void>;
  /** Removes the traces past the age, with what refers to them, and gives their number. Replicas may sweep at once. */
  sweep(signal?: AbortSignal): Promise<number>;
}

/**
 * It moves once a day, because a sweep that removes something ends by reading the whole store. Without a retention
 * nothing is old enough, but the files may still be due for a wipe.
 */
const cutoff = ({ days }: Retention): Date => new Date(days === null ? 0 : (Math.floor(Date.now() / DAY) - days) * DAY);

const expired = (db: Db, before: Date) => db.selectFrom("traces").where("received_at", "<", before.getTime());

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
    .where("turn_id", "is", null)
    .executeTakeFirstOrThrow();
  if ((await expireRecalls(tx, before)) + Number(numDeletedRows) > 0) await noteUnwiped(tx);
}

async function expire(engine: Engine, before: Date, signal?: AbortSignal): Promise<number> {
  let total = 0;
  while (await expired(engine.reader, before).select("key").limit(1).executeTakeFirst()) {
    if (signal?.aborted) return total;
    total += await changeTraces(engine, (tx) => expireBatch(engine, tx, before));
  }
  await engine.exclusively("expiry", (tx) => expireLooseRows(tx, before));
  await wipeIfDue(engine);
  return total;
}

export function retentionStore(engine: Engine): RetentionStore {
  const settings = settingsStore(engine);
  const read = async (): Promise<Retention> => (await settings.get<Retention>(SETTING)) ?? { days: null };
  return {
    read,
    view: async (retention) => ({
      ...retention,
      expired_traces: await countOf(expired(engine.reader, cutoff(retention))),
    }),
    save: (retention, actor) =>
      settings.set(SETTING, retention, { actor, action: "retention.set", details: retention }),
    sweep: async (signal) => expire(engine, cutoff(await read()), signal),
  };
}
