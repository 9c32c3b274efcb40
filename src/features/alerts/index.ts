import { alertApi } from "../../api/alerts.ts";
import { serve } from "../../api/server.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import type { Feature } from "../feature.ts";
import { checkAlerts, type Needs } from "./check.ts";
import { type AlertStores, alertStore } from "./store.ts";
import { deliverTest, readWebhook, saveWebhook, viewWebhook } from "./webhook.ts";

const CHECK_MS = 30_000;

export const alerts = {
  stores: (engine) => ({ alerts: alertStore(engine) }),
  routes: (app, { store: { settings } }) =>
    serve(app, alertApi, {
      "GET /v1/webhook": async (_request, reply) => {
        const { last_delivery, ...webhook } = await viewWebhook(settings);
        return { ...withVersion(reply, webhook), last_delivery };
      },
      "PUT /v1/webhook": ({ body, caller }, reply) =>
        unlessChanged(
          reply,
          () => readWebhook(settings),
          () => saveWebhook(settings, body, caller.name),
        ),
      "POST /v1/webhook/test": () => deliverTest(settings),
    }),
  jobs: ({ store }) => [
    { task: "check for alerts", step: (signal) => checkAlerts(store, signal).then(() => CHECK_MS), retryMs: CHECK_MS },
  ],
} satisfies Feature<Needs, Pick<AlertStores, "alerts">>;

export { type Alert, type AlertStores, enqueueAlerts } from "./store.ts";
export { checkAlerts, readWebhook };
