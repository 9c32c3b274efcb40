import type { AlertEvent } from "../../api/alerts.ts";
import { type Db, type Engine, inBatches } from "../../storage/engine.ts";
import { jobQueue } from "../../storage/jobs.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import { changeSetting, type SettingChange } from "../setting-change.ts";

export interface Alert {
  /** The same occasion has the same id, so it is sent once however often it is noticed. */
  id: string;
  /** The last three are sent whichever events were chosen. */
  event: AlertEvent | "threshold_crossed" | "test" | "operator_recovered";
  agent: string | null;
  text: string;
  /** Of the page that shows it. */
  path?: string;
  details: object;
}

export const pagePath = (page: string, query: Record<string, string>): string =>
  `${page}?${new URLSearchParams(query)}`;

type Change<Value> = SettingChange<Value> & { alerts?: Alert[] };

export interface AlertStores {
  settings: SettingsStore;
  /** Alerts wait here until they are delivered, across restarts. */
  alerts: {
    enqueue(alerts: Alert[]): Promise<void>;
    /** Changes a setting and queues the alerts about that change in one commit, one replica at a time. */
    change<Value>(name: string, change: (value: Value | undefined) => Change<Value> | undefined): Promise<void>;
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

export function alertStore(engine: Engine): AlertStores["alerts"] {
  const { writer, reader } = engine;
  const queue = jobQueue(KIND, writer, reader);
  return {
    async enqueue(alerts) {
      if (alerts.length > 0) await writer.transaction().execute((tx) => enqueueAlerts(tx, alerts));
    },
    async change(name, change) {
      await changeSetting(engine, name, change, (tx, { alerts = [] }) => enqueueAlerts(tx, alerts));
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
