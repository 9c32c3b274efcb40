import { type Db, type Engine, inBatches } from "../../storage/engine.ts";
import type { Alert, AlertStore } from "./alert.ts";

export async function enqueueAlerts(db: Db, alerts: Alert[]): Promise<void> {
  const now = Date.now();
  const rows = alerts.map((alert) => ({
    id: alert.id,
    alert: JSON.stringify(alert),
    created_at: now,
    attempts: 0,
    due_at: now,
  }));
  await inBatches(rows, (batch) =>
    db
      .insertInto("alerts")
      .values(batch)
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
}

export function alertStore(engine: Engine): AlertStore {
  const { writer } = engine;
  return {
    enqueue: (alerts) => enqueueAlerts(writer, alerts),
    claim: (retryMs) =>
      engine.exclusively("alerts", async (tx) => {
        const due = await tx
          .selectFrom("alerts")
          .selectAll()
          .where("due_at", "<=", Date.now())
          .orderBy("due_at")
          .limit(1)
          .executeTakeFirst();
        if (!due) return undefined;
        const attempts = due.attempts + 1;
        const delay = retryMs(attempts);
        await tx
          .updateTable("alerts")
          .set({ attempts, due_at: delay === null ? null : Date.now() + delay })
          .where("id", "=", due.id)
          .execute();
        return JSON.parse(due.alert);
      }),
    async markDelivered(id) {
      await writer.updateTable("alerts").set({ due_at: null }).where("id", "=", id).execute();
    },
  };
}
