import type { Selectable, Updateable } from "kysely";
import { Refusal } from "../../../lib/errors.ts";
import { isoOf } from "../../../lib/time.ts";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import type { Tables } from "../../../storage/tables.ts";
import type { LoopStorage } from "../campaigns/storage.ts";
import { changeRollouts } from "../rollouts/leases.ts";
import { deleteRollouts } from "../rollouts/store.ts";
import type { Cycle, CyclePlan, CycleStore } from "./cycle.ts";

const cycleOf = (row: Selectable<Tables["cycles"]>): Cycle => ({
  id: row.id,
  agent: row.agent,
  started_by: row.started_by,
  started_at: isoOf(row.started_at),
  evidence: row.evidence,
  progress: row.progress && JSON.parse(row.progress),
  ended_at: row.ended_at === null ? null : isoOf(row.ended_at),
  ending: row.ending && JSON.parse(row.ending),
});

function storageOn(reader: Db, writer: Db, kind: string, owner: string): LoopStorage {
  return {
    async get(name) {
      const row = await reader
        .selectFrom("loop_storage")
        .select("value")
        .where((eb) => eb.and({ kind, owner, name }))
        .executeTakeFirst();
      return row && JSON.parse(row.value);
    },
    async set(name, item) {
      const value = JSON.stringify(item);
      await writer
        .insertInto("loop_storage")
        .values({ kind, owner, name, value })
        .onConflict((conflict) => conflict.columns(["kind", "owner", "name"]).doUpdateSet({ value }))
        .execute();
    },
  };
}

/** False if the cycle has ended or is not this holder's. Its row stays locked until the transaction ends. */
async function updateOpen(
  tx: Db,
  { id, holder }: { id: string; holder?: string },
  values: Updateable<Tables["cycles"]>,
): Promise<boolean> {
  const { numUpdatedRows } = await tx
    .updateTable("cycles")
    .set(values)
    .where((eb) => eb.and({ id, holder }))
    .where("ended_at", "is", null)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

export function cycleStore(engine: Engine): CycleStore {
  const { reader, writer } = engine;
  const cycles = reader.selectFrom("cycles").selectAll();
  // A cycle's plan and runs are large, and its row is rewritten every second, so they rest apart from it.
  const record = (db: Db, id: string): LoopStorage => storageOn(db, db, "record", id);

  return {
    open: (cycle, plan, { lock, after } = {}) =>
      engine.exclusively(`cycles:${cycle.agent}`, async (tx) => {
        const { id, agent, started_by, started_at, evidence } = cycle;
        const newest = await tx
          .selectFrom("cycles")
          .selectAll()
          .where("agent", "=", agent)
          .orderBy("key", "desc")
          .limit(1)
          .executeTakeFirst();
        if (newest && (newest.ended_at === null || (after !== undefined && after !== newest.id)))
          return cycleOf(newest);
        const held = { holder: lock?.holder, locked_until: lock?.until ?? 0 };
        await tx
          .insertInto("cycles")
          .values({ id, agent, started_by, started_at: Date.parse(started_at), evidence, ...held })
          .execute();
        await record(tx, id).set("plan", plan);
        return cycle;
      }),
    get: async (id) => (await cycles.where("id", "=", id).execute()).map(cycleOf)[0],
    plan: async (id) => (await record(reader, id).get("plan")) as CyclePlan,
    arms: async (id) => (await record(reader, id).get("arms")) ?? null,
    list: async (agent, limit) =>
      (await cycles.where("agent", "=", agent).orderBy("key", "desc").limit(limit).execute()).map(cycleOf),
    unlocked: async () =>
      (await cycles.where("ended_at", "is", null).where("locked_until", "<", Date.now()).execute()).map(cycleOf),

    async lock(id, { holder, until }, progress) {
      const { numUpdatedRows } = await writer
        .updateTable("cycles")
        .set({ holder, locked_until: until, progress: progress && JSON.stringify(progress) })
        .where("id", "=", id)
        .where("ended_at", "is", null)
        .where((eb) => eb.or([eb("holder", "=", holder), eb("locked_until", "<", Date.now())]))
        .executeTakeFirstOrThrow();
      return numUpdatedRows > 0n;
    },

    end: (id, ending, { holder, arms } = {}) =>
      changeRollouts(engine, async (tx) => {
        if (!(await updateOpen(tx, { id, holder }, { ended_at: Date.now(), ending: JSON.stringify(ending) })))
          return false;
        if (arms) await record(tx, id).set("arms", arms);
        await tx.deleteFrom("loop_storage").where("kind", "=", "cycle").where("owner", "=", id).execute();
        await deleteRollouts(tx, id);
        return true;
      }),

    storage: (kind, owner, held) => ({
      ...storageOn(reader, writer, kind, owner),
      set: (name, value) =>
        writer.transaction().execute(async (tx) => {
          if (held && !(await updateOpen(tx, held, { holder: held.holder })))
            throw new Refusal("conflict", "the cycle has ended, or another process runs it now");
          await storageOn(tx, tx, kind, owner).set(name, value);
        }),
    }),

    async addRolloutScores(agent, scores) {
      const rows = [...scores].map(([trajectory_id, score]) => ({ agent, trajectory_id, score }));
      await inBatches(rows, (batch) =>
        writer
          .insertInto("rollout_scores")
          .values(batch)
          .onConflict((conflict) => conflict.doNothing())
          .execute(),
      );
    },
    async rolloutScores(agent) {
      const rows = await reader.selectFrom("rollout_scores").selectAll().where("agent", "=", agent).execute();
      return new Map(rows.map(({ trajectory_id, score }) => [trajectory_id, score]));
    },
  };
}
