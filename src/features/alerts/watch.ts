import type { Log } from "../../lib/log.ts";
import { repeat } from "../../lib/repeat.ts";
import { knownAgents } from "../releases/status.ts";
import type { AlertStores } from "./alert.ts";
import { CONDITIONS } from "./conditions.ts";
import { deliver, readWebhook } from "./webhook.ts";

const CHECK_INTERVAL_MS = 30_000;
const MAX_DELIVERIES_PER_CHECK = 20;

/** Queues what has happened and sends what is due. Replicas may run it at the same time. */
export async function checkAlerts(stores: AlertStores, signal?: AbortSignal): Promise<void> {
  const webhook = await readWebhook(stores.settings);
  if (!webhook.url) return;
  for (const agent of await knownAgents(stores)) {
    for (const event of webhook.events)
      await stores.alerts.enqueue((await CONDITIONS[event]?.(stores, agent, webhook)) ?? []);
  }
  for (let sent = 0; sent < MAX_DELIVERIES_PER_CHECK && !signal?.aborted; sent++) {
    const alert = await stores.alerts.claim();
    if (!alert || !(await deliver(stores.settings, alert)).ok) return;
    await stores.alerts.markDelivered(alert.id);
  }
}

export function watchAlerts(stores: AlertStores, log: Log, signal: AbortSignal): Promise<void> {
  return repeat(() => checkAlerts(stores, signal).then(() => CHECK_INTERVAL_MS), {
    signal,
    retryMs: CHECK_INTERVAL_MS,
    onFailure: (error) => log.error({ err: error }, "could not check for alerts; retrying"),
  });
}
