import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";

export const ALERT_EVENTS = [
  "recorder_silent",
  "tool_failures",
  "candidate_waiting",
  "cycle_finished",
  "rollback_recommended",
  "new_finding",
] as const;
export type AlertEvent = (typeof ALERT_EVENTS)[number];

export const WebhookSettings = z.strictObject({
  url: z
    .url({ protocol: /^https?$/ })
    .max(2000)
    .nullable(),
  events: z.array(z.enum(ALERT_EVENTS)).default([...ALERT_EVENTS]),
  silent_after_minutes: z.int().min(1).max(43_200).default(60),
});
export type WebhookSettings = z.infer<typeof WebhookSettings>;

const DeliveryResult = z.object({ ok: z.boolean(), detail: z.string().describe("The status, or why none came") });
export type DeliveryResult = z.infer<typeof DeliveryResult>;

const WebhookView = WebhookSettings.extend({
  secret: z.string().nullable().describe("Signs each delivery; null until the webhook is first set"),
  last_delivery: DeliveryResult.extend({ at: z.string(), event: z.string() }).nullable(),
}).meta({ id: "Webhook" });
export type WebhookView = z.infer<typeof WebhookView>;

/** For operators only: whoever sets the URL makes the service send requests to it. */
export const alertApi = contract("webhook", {
  "GET /v1/webhook": { access: "operator", summary: "The webhook's settings and last delivery", response: WebhookView },
  "PUT /v1/webhook": {
    access: "operator",
    summary: "Set the webhook; a null URL switches it off",
    body: WebhookSettings,
    response: WebhookView,
  },
  "POST /v1/webhook/test": { access: "operator", summary: "Send a test message", response: DeliveryResult },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof alertApi> {}
}
