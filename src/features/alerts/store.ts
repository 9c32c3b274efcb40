import type { AlertEvent } from "../../api/alerts.ts";
import { type Db, type Engine, inBatches } from "../../storage/engine.ts";
import { jobQueue } from "../../storage/jobs.ts";
import type { SettingsStore } from "../../storage/settings.ts";

export interface Alert {
  /** The same occasion has the same id, so it is sent once however often it is noticed. */
  id: string;
  /** The last two are sent whichever events were chosen. */
  event: AlertEvent | "test" | "operator_recovered";
  agent: string | null;
  text: string;
  details: object;
}

export interface AlertStores {
  settings: SettingsStore;
  /** Alerts wait here until they are delivered, across restarts. */
  alerts: {
    enqueue(alerts: Alert[]): Promise<void>;
    /** Takes one alert that is due. Unless it is marked as delivered it comes again, later each time. */
    claim(): Promise<Alert | undefined>;
    markDelivered(id: string): Promise<void>;
  };
}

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
      .onConflict((conflict) => conflict.doNothing()),
  );
  await jobQueue(KIND, tx).enqueue(alerts.map(({ id }) => id));
}

export function alertStore({ writer, reader }: Engine): AlertStores["alerts"] {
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
