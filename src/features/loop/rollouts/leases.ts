import type { Selectable, Updateable } from "kysely";
import { hashSecret, newSecret } from "../../../lib/random-secret.ts";
import { storable } from "../../../lib/text.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import type { Tables } from "../../../storage/tables.ts";
import { type Lease, MAX_ATTEMPTS, OVERTIME_MS, type Rollout, type RolloutStore } from "./stores.ts";

type Row = Selectable<Tables["rollouts"]>;

export const rolloutOf = ({ id, agent, request, state, attempts, report, reason }: Row): Rollout => ({
  id,
  agent,
  order: JSON.parse(request),
  state,
  attempts,
  report: report && JSON.parse(report),
  reason,
});

/** Every change to a rollout is made under this one lock. */
export const changeRollouts = <T>(engine: Engine, change: (tx: Db) => Promise<T>): Promise<T> =>
  engine.exclusively("rollouts", change);

export async function noteWorker(db: Db, agent: string): Promise<void> {
  const at = Date.now();
  await db
    .insertInto("rollout_workers")
    .values({ agent, at })
    .onConflict((conflict) => conflict.column("agent").doUpdateSet({ at }))
    .execute();
}

async function update(tx: Db, { key }: Row, values: Updateable<Tables["rollouts"]>): Promise<true> {
  await tx.updateTable("rollouts").set(values).where("key", "=", key).execute();
  return true;
}

function release(tx: Db, row: Row, reason: string, retry: boolean): Promise<true> {
  const isLast = row.attempts >= MAX_ATTEMPTS;
  return update(tx, row, {
    state: retry && !isLast ? "queued" : "excluded",
    lease_hash: null,
    reason: storable(retry && isLast ? `${row.attempts} attempts failed, the last because ${reason}` : reason),
  });
}

/** The agent's rollouts that are queued or whose lease has expired, oldest first. */
const claimable = (db: Db, agent: string): Promise<Row[]> =>
  db
    .selectFrom("rollouts")
    .selectAll()
    .where("agent", "=", agent)
    .where("state", "in", ["queued", "leased"])
    .where((eb) => eb("state", "=", "queued").or("expires_at", "<", Date.now()))
    .orderBy("key")
    .execute();

async function claim(tx: Db, agent: string, leaseMs: number): Promise<(Rollout & Lease) | undefined> {
  const expired = (await claimable(tx, agent)).filter(({ state }) => state === "leased");
  for (const row of expired) await release(tx, row, "its worker let the lease expire", true);
  const row = (await claimable(tx, agent)).find(({ state }) => state === "queued");
  if (!row) return undefined;
  const [lease, rollout] = [newSecret("lease"), rolloutOf(row)];
  const taken = { state: "leased", attempts: row.attempts + 1 } as const;
  await update(tx, row, {
    ...taken,
    lease_hash: hashSecret(lease),
    lease_ms: leaseMs,
    expires_at: Date.now() + leaseMs,
    renewable_until: Date.now() + rollout.order.timeout_ms + OVERTIME_MS,
  });
  return { ...rollout, ...taken, lease };
}

export function leaseStore(engine: Engine): Pick<RolloutStore, "claim" | "heartbeat" | "report" | "abandon"> {
  const holding = ({ id, lease }: Lease, act: (tx: Db, row: Row) => Promise<boolean>): Promise<boolean> =>
    changeRollouts(engine, async (tx) => {
      const held = tx.selectFrom("rollouts").selectAll().where("id", "=", id);
      const row = await held.where("lease_hash", "=", hashSecret(lease)).executeTakeFirst();
      if (!row) return false;
      await noteWorker(tx, row.agent);
      return act(tx, row);
    });
  return {
    async claim(agent, leaseMs) {
      // Workers ask several times a second, which must not cost a write.
      if ((await claimable(engine.reader, agent)).length === 0) return undefined;
      return changeRollouts(engine, (tx) => claim(tx, agent, leaseMs));
    },
    heartbeat: (lease) =>
      holding(lease, async (tx, row) => {
        if (row.state !== "leased") return true;
        if (Date.now() <= Number(row.renewable_until))
          return update(tx, row, { expires_at: Date.now() + Number(row.lease_ms) });
        await release(tx, row, "its worker ran past the time limit", true);
        return false;
      }),
    report: (lease, report) =>
      holding(
        lease,
        async (tx, row) =>
          row.state !== "leased" ||
          update(tx, row, { state: "reported", report: JSON.stringify(report), reason: null }),
      ),
    abandon: (lease, reason, retry) =>
      holding(lease, async (tx, row) => row.state === "leased" && release(tx, row, reason, retry)),
  };
}
