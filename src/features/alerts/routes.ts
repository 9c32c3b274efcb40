import { alertApi, type WebhookSettings } from "../../api/alerts.ts";
import { type App, serve } from "../../api/server.ts";
import { thresholdApi } from "../../api/thresholds.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import type { Context } from "../feature.ts";
import type { Needs } from "./check.ts";
import { overlookFindings } from "./new-findings.ts";
import { addThreshold, listThresholds, removeThreshold } from "./thresholds.ts";
import { deliverTest, pagesAt, readWebhook, saveWebhook, viewWebhook } from "./webhook.ts";

const watchesFindings = ({ url, events }: WebhookSettings): boolean => url !== null && events.includes("new_finding");

export function alertRoutes(app: App, { store, publicUrl }: Context<Needs>): void {
  const { settings } = store;
  serve(app, alertApi, {
    "GET /v1/webhook": async (_request, reply) => {
      const { last_delivery, ...webhook } = await viewWebhook(settings);
      return { ...withVersion(reply, webhook), last_delivery };
    },
    "PUT /v1/webhook": ({ body, caller }, reply) =>
      unlessChanged(
        reply,
        () => readWebhook(settings),
        async () => {
          if (watchesFindings(body) && !watchesFindings(await readWebhook(settings))) await overlookFindings(store);
          return saveWebhook(settings, body, caller.name);
        },
      ),
    "POST /v1/webhook/test": () => deliverTest(settings, pagesAt(publicUrl, store.project)),
  });

  serve(app, thresholdApi, {
    "GET /v1/webhook/thresholds": async () => ({ items: await listThresholds(store) }),
    "POST /v1/webhook/thresholds": ({ body, caller }) => addThreshold(store, body, caller.name),
    "DELETE /v1/webhook/thresholds/:id": ({ params, caller }) => removeThreshold(store, params.id, caller.name),
  });
}
