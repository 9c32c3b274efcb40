import { type Db, type Engine, inBatches } from "../../storage/engine.ts";
import { jobQueue } from "../../storage/jobs.ts";
import type { Alert, AlertStore } from "./alert.ts";

const KIND = "alert";
const MAX_ATTEMPTS = 10;
/** One minute, then doubling: about eight hours in all. */
const retryMs = (attempts: number): number => 60_000 * 2 ** (attempts - 1);

/** In a transaction. */
export async function enqueueAlerts(tx: Db, alerts: Alert[]): Promise<void> {
  await inBatches(alerts, (batch) =>
    tx
      .insertInto("alerts")
      .values(batch.map((alert) => ({ id: alert.id, alert: JSON.stringify(alert) })))
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
  await jobQueue(KIND, tx).enqueue(alerts.map(({ id }) => id));
}

export function alertStore({ writer, reader }: Engine): AlertStore {
  const queue = jobQueue(KIND, writer, reader);
  return {
    async enqueue(alerts) {
      if (alerts.length > 0) await writer.transaction().execute((tx) => enqueueAlerts(tx, alerts));
    },
    async claim() {
      const job = await queue.claim({ leaseMs: retryMs });
      if (!job) return undefined;
      if (job.attempts >= MAX_ATTEMPTS) await queue.finish([job.id]);
      const stored = reader.selectFrom("alerts").select("alert").where("id", "=", job.id);
      return JSON.parse((await stored.executeTakeFirstOrThrow()).alert);
    },
    markDelivered: (id) => queue.finish([id]),
  };
}
