import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { webhookRoutes } from "./routes.ts";
import { alertStore } from "./store.ts";
import { watchAlerts } from "./watch.ts";

export const alerts: Feature<Store> = {
  stores: (engine) => ({ alerts: alertStore(engine) }),
  routes(app, context) {
    webhookRoutes(app, context as Context);
  },
  jobs: ({ store, log }) => [{ task: "run alerts", step: (signal) => watchAlerts(store, log, signal).then(() => 0) }],
};

export { type AlertStores, WebhookSettings } from "./alert.ts";
export { enqueueAlerts } from "./store.ts";
export { checkAlerts } from "./watch.ts";
export { readWebhook, saveWebhook } from "./webhook.ts";
