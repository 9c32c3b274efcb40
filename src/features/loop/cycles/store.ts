import type { Selectable } from "kysely";
import type { Cycle, CycleProgress } from "../../../api/cycles.ts";
import { Refusal } from "../../../lib/errors.ts";
import { newId } from "../../../lib/ids.ts";
import { isoOf } from "../../../lib/time.ts";
import { hashOf } from "../../../model/hash.ts";
import { type Db, type Engine, inBatches, upsert } from "../../../storage/engine.ts";
import { type JobQueue, jobQueue, type Lease } from "../../../storage/jobs.ts";
import type { Tables } from "../../../storage/tables.ts";
import type { LoopStorage } from "../campaigns/storage.ts";
import { changeRollouts, deleteRollouts } from "../rollouts/store.ts";
import type { CyclePlan, CycleStore } from "./stores.ts";

const LEASE_MS = 15_000;

const queueOn = (db: Db): JobQueue => jobQueue("cycle", db);

const cycleOf = ({ key, ...row }: Selectable<Tables["cycles"]>): Cycle => ({
  ...row,
  started_at: isoOf(row.started_at),
  progress: row.progress && JSON.parse(row.progress),
  ended_at: row.ended_at === null ? null : isoOf(row.ended_at),
  ending: row.ending && JSON.parse(row.ending),
});

async function list(db: Db, where: { id: string } | { agent: string }, limit: number): Promise<Cycle[]> {
  const cycles = db.selectFrom("cycles").where((eb) => eb.and(where));
  return (await cycles.selectAll().orderBy("key", "desc").limit(limit).execute()).map(cycleOf);
}

function storageOn(db: Db, kind: string, owner: string): LoopStorage {
  return {
    async get(name) {
      const row = await db
        .selectFrom("loop_storage")
        .select("value")
        .where((eb) => eb.and({ kind, owner, name }))
        .executeTakeFirst();
      return row && JSON.parse(row.value);
    },
    set: (name, value) =>
      upsert(db, "loop_storage", ["kind", "owner", "name"], [{ kind, owner, name, value: JSON.stringify(value) }]),
  };
}

/** False if the cycle has ended or is not this holder's. Nobody else can take it until the transaction ends. */
const renew = (tx: Db, lease: Lease): Promise<boolean> => queueOn(tx).renew(lease, Date.now() + LEASE_MS);

const take = async (tx: Db, { id, holder }: Lease): Promise<boolean> =>
  Boolean(await queueOn(tx).claim({ among: [id], holder, leaseMs: LEASE_MS }));

export function cycleStore(engine: Engine): CycleStore {
  const { reader, writer } = engine;
  // A cycle's plan and runs are large, and its row is rewritten every second, so they rest apart from it.
  const record = (db: Db, id: string): LoopStorage => storageOn(db, "record", id);
  const noting = (
    id: string,
    progress: CycleProgress | undefined,
    act: (tx: Db) => Promise<boolean>,
  ): Promise<boolean> =>
    writer.transaction().execute(async (tx) => {
      const wasHeld = await act(tx);
      if (wasHeld && progress)
        await tx.updateTable("cycles").set("progress", JSON.stringify(progress)).where("id", "=", id).execute();
      return wasHeld;
    });

  return {
    open: (agent, plan, started_by, { holder, after } = {}) =>
      engine.exclusively(`cycles:${agent}`, async (tx) => {
        const [newest] = await list(tx, { agent }, 1);
        if (newest && (newest.ended_at === null || (after !== undefined && after !== newest.id))) return newest;
        const id = newId("cyc");
        const started = { id, agent, started_by, started_at: Date.now(), evidence: hashOf(plan) };
        const row = await tx.insertInto("cycles").values(started).returningAll().executeTakeFirstOrThrow();
        await record(tx, id).set("plan", plan);
        await queueOn(tx).enqueue([id], 0);
        if (holder) await take(tx, { id, holder });
        return cycleOf(row);
      }),
    get: async (id) => (await list(reader, { id }, 1))[0],
    plan: async (id) => (await record(reader, id).get("plan")) as CyclePlan,
    arms: async (id) => (await record(reader, id).get("arms")) ?? null,
    list: (agent, limit) => list(reader, { agent }, limit),
    unheld: async () => (await queueOn(reader).due()).map(({ id }) => id),
    hold: (lease, progress) => noting(lease.id, progress, async (tx) => (await renew(tx, lease)) || take(tx, lease)),
    letGo: async (lease, progress) => void (await noting(lease.id, progress, (tx) => queueOn(tx).retry(lease, 0))),

    end: (id, ending, { holder, arms } = {}) =>
      changeRollouts(engine, async (tx) => {
        if (holder ? !(await renew(tx, { id, holder })) : !(await queueOn(tx).get(id))) return false;
        await queueOn(tx).remove([id]);
        const ended = { ended_at: Date.now(), ending: JSON.stringify(ending) };
        await tx.updateTable("cycles").set(ended).where("id", "=", id).execute();
        if (arms) await record(tx, id).set("arms", arms);
        await tx.deleteFrom("loop_storage").where("kind", "=", "cycle").where("owner", "=", id).execute();
        await deleteRollouts(tx, id);
        return true;
      }),

    storage: (kind, owner, held) => ({
      get: storageOn(reader, kind, owner).get,
      set: (name, value) =>
        writer.transaction().execute(async (tx) => {
          if (held && !(await renew(tx, held)))
            throw new Refusal("conflict", "the cycle has ended, or another process runs it now");
          await storageOn(tx, kind, owner).set(name, value);
        }),
    }),

    async addRolloutScores(agent, scores) {
      const rows = [...scores].map(([trajectory_id, score]) => ({ agent, trajectory_id, score }));
      const insert = writer.insertInto("rollout_scores").onConflict((conflict) => conflict.doNothing());
      await inBatches(rows, (batch) => insert.values(batch));
    },
    async rolloutScores(agent) {
      const rows = await reader.selectFrom("rollout_scores").selectAll().where("agent", "=", agent).execute();
      return new Map(rows.map(({ trajectory_id, score }) => [trajectory_id, score]));
    },
  };
}
