import { newId } from "../../../lib/ids.ts";
import { storable } from "../../../lib/text.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import { changeRollouts, leaseStore, noteWorker, rolloutOf } from "./leases.ts";
import type { RolloutStore } from "./stores.ts";

/** Under the lock of `changeRollouts`. Their leases are lost. */
export async function deleteRollouts(tx: Db, campaignId: string): Promise<void> {
  await tx.deleteFrom("rollouts").where("campaign_id", "=", campaignId).execute();
  await tx.deleteFrom("rollout_aspects").where("campaign_id", "=", campaignId).execute();
}

export function rolloutStore(engine: Engine): RolloutStore {
  const { reader, writer } = engine;
  return {
    ...leaseStore(engine),
    enqueue: ({ agent, campaignId, key }, order) =>
      changeRollouts(engine, async (tx) => {
        const cycle = await tx.selectFrom("cycles").select("ended_at").where("id", "=", campaignId).executeTakeFirst();
        if (cycle?.ended_at) return undefined;
        const found = await tx
          .selectFrom("rollouts")
          .select(["id", "state"])
          .where("campaign_id", "=", campaignId)
          .where("cell_key", "=", key)
          .executeTakeFirst();
        if (found && found.state !== "excluded") return found.id;
        const id = found?.id ?? newId("rol");
        const fresh = { state: "queued", attempts: 0, queued_at: Date.now(), request: JSON.stringify(order) } as const;
        await tx
          .insertInto("rollouts")
          .values({ id, agent, campaign_id: campaignId, cell_key: key, ...fresh })
          .onConflict((conflict) =>
            conflict
              .columns(["campaign_id", "cell_key"])
              .doUpdateSet({ ...fresh, lease_hash: null, report: null, reason: null }),
          )
          .execute();
        return id;
      }),
    get: async (id) =>
      (await reader.selectFrom("rollouts").selectAll().where("id", "=", id).execute()).map(rolloutOf)[0],
    exclude: ({ id, state }, reason) =>
      changeRollouts(engine, async (tx) => {
        const changed = await tx
          .updateTable("rollouts")
          .set({ state: "excluded", reason: storable(reason), ...(state !== "reported" && { lease_hash: null }) })
          .where("id", "=", id)
          .where("state", "=", state)
          .returning("id")
          .execute();
        return changed.length > 0;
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
