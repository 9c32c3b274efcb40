// A rollout's row holds its order and its result. Its job in the queue says who has it, and how often it was tried.

import type { Updateable } from "kysely";
import type { ClaimedRollout } from "../../../api/rollouts.ts";
import { newId } from "../../../lib/ids.ts";
import { hashSecret, newSecret } from "../../../lib/random-secret.ts";
import { storable } from "../../../lib/text.ts";
import { releaseBlock } from "../../../model/release.ts";
import { type Db, type Engine, upsert } from "../../../storage/engine.ts";
import { type JobQueue, jobQueue } from "../../../storage/jobs.ts";
import type { Tables } from "../../../storage/tables.ts";
import type { Lease, Rollout, RolloutStore } from "./stores.ts";

/** How many leases a rollout gets before it is excluded. */
const MAX_ATTEMPTS = 3;
/** How long past a rollout's own time limit its lease can be renewed. */
const OVERTIME_MS = 60_000;
/** Due since ever, so that the oldest is first whatever the replicas' clocks say, and a retry keeps its place. */
const AT_ONCE = 0;

type Stored = Rollout & { holder: string; lease_ms: number; renewable_until: number };

const queueOf = (db: Db, agent: string): JobQueue => jobQueue(`rollout:${agent}`, db);

/** Every change to a rollout is made under this one lock. */
export const changeRollouts = <T>(engine: Engine, change: (tx: Db) => Promise<T>): Promise<T> =>
  engine.exclusively("rollouts", change);

/** Under the lock of `changeRollouts`. Their leases are lost. */
export async function deleteRollouts(tx: Db, campaignId: string): Promise<void> {
  const rows = await tx
    .deleteFrom("rollouts")
    .where("campaign_id", "=", campaignId)
    .returning(["id", "agent"])
    .execute();
  if (rows[0]) await queueOf(tx, rows[0].agent).remove(rows.map(({ id }) => id));
  await tx.deleteFrom("rollout_aspects").where("campaign_id", "=", campaignId).execute();
}

async function find(db: Db, id: string): Promise<Stored | undefined> {
  const row = await db
    .selectFrom("rollouts")
    .innerJoin("jobs", "jobs.id", "rollouts.id")
    .select(["agent", "request", "report", "reason", "lease_ms", "renewable_until", "attempts", "holder", "due_at"])
    .where("rollouts.id", "=", id)
    .executeTakeFirst();
  if (!row) return undefined;
  const { request, report, due_at, ...rest } = row;
  const ending = report && row.reason === null ? "reported" : "excluded";
  const state = due_at === null ? ending : row.holder ? "leased" : "queued";
  return { ...rest, id, state, order: JSON.parse(request), report: report && JSON.parse(report) } as Stored;
}

async function update(tx: Db, id: string, values: Updateable<Tables["rollouts"]>): Promise<void> {
  await tx.updateTable("rollouts").set(values).where("id", "=", id).execute();
}

async function finish(tx: Db, { id, agent }: Rollout, values: Updateable<Tables["rollouts"]>): Promise<true> {
  await update(tx, id, values);
  await queueOf(tx, agent).finish([id]);
  return true;
}

async function giveBack(tx: Db, rollout: Stored, why: string, retry = true): Promise<boolean> {
  const { id, agent, attempts } = rollout;
  const reason = storable(why);
  if (!retry) return finish(tx, rollout, { reason });
  if (attempts >= MAX_ATTEMPTS)
    return finish(tx, rollout, { reason: `${attempts} attempts failed, the last because ${reason}` });
  await update(tx, id, { reason });
  return queueOf(tx, agent).retry(rollout, AT_ONCE);
}

async function claim(tx: Db, agent: string, lease_ms: number): Promise<ClaimedRollout | null> {
  const [queue, now, lease] = [queueOf(tx, agent), Date.now(), newSecret("lease")];
  for (const { id, holder } of await queue.due(now)) {
    const expired = holder && (await find(tx, id));
    if (expired) await giveBack(tx, expired, "its worker let the lease expire");
  }
  const job = await queue.claim({ leaseMs: lease_ms, holder: hashSecret(lease), now });
  const rollout = job && (await find(tx, job.id));
  if (!rollout) return null;
  const { id, order, attempts } = rollout;
  await update(tx, id, { lease_ms, renewable_until: now + order.timeout_ms + OVERTIME_MS });
  const prompt_block = order.prompt && releaseBlock(order.digest, order.prompt.text);
  // An order that 0.1.0 queued has no history.
  const task = { ...order.task, history: order.task.history ?? [] };
  return { id, ...order, task, prompt_block, attempt: attempts, lease, lease_ms };
}

const noteWorker = (db: Db, agent: string): Promise<void> =>
  upsert(db, "rollout_workers", ["agent"], [{ agent, at: Date.now() }]);

export function rolloutStore(engine: Engine): RolloutStore {
  const { reader, writer } = engine;
  /** A lease that ended in a report is still known, so that the report can be repeated. */
  const holding = ({ id, lease }: Lease, act: (tx: Db, rollout: Stored) => Promise<boolean>): Promise<boolean> =>
    changeRollouts(engine, async (tx) => {
      const rollout = await find(tx, id);
      if (rollout?.holder !== hashSecret(lease) || (rollout.state !== "leased" && !rollout.report)) return false;
      await noteWorker(tx, rollout.agent);
      return act(tx, rollout);
    });

  return {
    enqueue: ({ agent, campaignId, key }, order) =>
      changeRollouts(engine, async (tx) => {
        const cycle = await tx.selectFrom("cycles").select("ended_at").where("id", "=", campaignId).executeTakeFirst();
        if (cycle?.ended_at) return undefined;
        const request = JSON.stringify(order);
        const { id } = await tx
          .insertInto("rollouts")
          .values({ id: newId("rol"), agent, campaign_id: campaignId, cell_key: key, request })
          .onConflict((conflict) => conflict.columns(["campaign_id", "cell_key"]).doUpdateSet({ agent }))
          .returning("id")
          .executeTakeFirstOrThrow();
        if ((await find(tx, id))?.state === "excluded") {
          await update(tx, id, { request, report: null, reason: null });
          await queueOf(tx, agent).remove([id]);
        }
        await queueOf(tx, agent).enqueue([id], AT_ONCE);
        return id;
      }),
    get: (id) => find(reader, id),
    // Workers ask several times a second, which must not cost a write.
    claim: async (agent, leaseMs) =>
      (await queueOf(reader, agent).due()).length > 0
        ? changeRollouts(engine, (tx) => claim(tx, agent, leaseMs))
        : null,
    heartbeat: (lease) =>
      holding(lease, async (tx, rollout) => {
        if (rollout.report) return true;
        if (Date.now() <= rollout.renewable_until)
          return queueOf(tx, rollout.agent).renew(rollout, Date.now() + rollout.lease_ms);
        await giveBack(tx, rollout, "its worker ran past the time limit");
        return false;
      }),
    report: (lease, report) =>
      holding(
        lease,
        async (tx, rollout) =>
          !!rollout.report || finish(tx, rollout, { report: JSON.stringify(report), reason: null }),
      ),
    abandon: (lease, reason, retry) =>
      holding(lease, async (tx, rollout) => !rollout.report && giveBack(tx, rollout, reason, retry)),
    exclude: ({ id, state }, reason) =>
      changeRollouts(engine, async (tx) => {
        const rollout = await find(tx, id);
        return rollout?.state === state && finish(tx, rollout, { reason: storable(reason) });
      }),
    async firstSeen(campaignId, aspect, value) {
      const first = await writer
        .insertInto("rollout_aspects")
        .values({ campaign_id: campaignId, aspect, value: JSON.stringify(value) })
        .onConflict((conflict) => conflict.columns(["campaign_id", "aspect"]).doUpdateSet({ aspect }))
        .returning("value")
        .executeTakeFirstOrThrow();
      return JSON.parse(first.value);
    },
    removeAll: (campaignId) => changeRollouts(engine, (tx) => deleteRollouts(tx, campaignId)),
    noteWorker: (agent) => noteWorker(writer, agent),
    async lastWorkerAt(agent) {
      const row = await reader.selectFrom("rollout_workers").select("at").where("agent", "=", agent).executeTakeFirst();
      return row ? new Date(row.at) : null;
    },
  };
}
