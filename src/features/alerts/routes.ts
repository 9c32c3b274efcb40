import { unlessChanged, withVersion } from "../../api/versions.ts";
import type { App, Context } from "../../app/context.ts";
import { WebhookSettings } from "./alert.ts";
import { deliverTest, readWebhook, saveWebhook, viewWebhook } from "./webhook.ts";

/** For operators only: whoever sets the URL makes the service send requests to it. */
export function webhookRoutes(app: App, { store: { settings } }: Context): void {
  const tags = ["webhook"];
  const config = { access: "operator" } as const;
  app.get(
    "/v1/webhook",
    { config, schema: { tags, summary: "The webhook's settings and last delivery" } },
    async (_request, reply) => {
      const { last_delivery, ...webhook } = await viewWebhook(settings);
      return { ...withVersion(reply, webhook), last_delivery };
    },
  );
  app.put(
    "/v1/webhook",
    { config, schema: { tags, summary: "Set the webhook; a null URL switches it off", body: WebhookSettings } },
    ({ body, caller }, reply) =>
      unlessChanged(
        reply,
        () => readWebhook(settings),
        () => saveWebhook(settings, body, caller.name),
      ),
  );
  app.post("/v1/webhook/test", { config, schema: { tags, summary: "Send a test message" } }, () =>
    deliverTest(settings),
  );
}
