import type { Feature } from "../feature.ts";
import { checkAlerts, type Needs, nextCheckAt } from "./check.ts";
import { alertsCommand } from "./command.ts";
import { alertRoutes } from "./routes.ts";
import { type AlertStores, alertStore } from "./store.ts";
import { pagesAt, readWebhook } from "./webhook.ts";

const CHECK_MS = 30_000;

export const alerts = {
  stores: (engine) => ({ alerts: alertStore(engine) }),
  routes: alertRoutes,
  commands: [alertsCommand],
  jobs: ({ store, publicUrl }) => [
    {
      task: "check for alerts",
      step: (signal) =>
        checkAlerts(store, { signal, publicUrl: pagesAt(publicUrl, store.project) }).then(() => CHECK_MS),
      retryMs: CHECK_MS,
      dueAt: (since) => nextCheckAt(store, since),
    },
  ],
} satisfies Feature<Needs, Pick<AlertStores, "alerts">>;

export { type Alert, type AlertStores, enqueueAlerts } from "./store.ts";
export { checkAlerts, readWebhook };
