import { z } from "zod";
import type { SettingsStore } from "../../storage/settings.ts";
import type { ReleaseStores } from "../releases/stores.ts";

const ALERT_EVENTS = [
  "recorder_silent",
  "tool_failures",
  "candidate_waiting",
  "cycle_finished",
  "rollback_recommended",
] as const;
export type AlertEvent = (typeof ALERT_EVENTS)[number];

export interface Alert {
  /** The same occasion has the same id, so it is sent once however often it is noticed. */
  id: string;
  /** The last two are sent whichever events were chosen. */
  event: AlertEvent | "test" | "operator_recovered";
  agent: string | null;
  text: string;
  details: object;
}

export const WebhookSettings = z.strictObject({
  url: z
    .url({ protocol: /^https?$/ })
    .max(2000)
    .nullable(),
  events: z.array(z.enum(ALERT_EVENTS)).default([...ALERT_EVENTS]),
  silent_after_minutes: z.int().min(1).max(43_200).default(60),
});

export interface Webhook extends z.output<typeof WebhookSettings> {
  /** Signs each delivery; null until a URL is first set. */
  secret: string | null;
}

export interface DeliveryResult {
  ok: boolean;
  detail: string;
}

export interface LastDelivery extends DeliveryResult {
  at: string;
  event: string;
}

/** Alerts wait here until they are delivered, across restarts. */
export interface AlertStore {
  /** An alert whose id was seen before is ignored. */
  enqueue(alerts: Alert[]): Promise<void>;
  /** Takes one alert that is due. Unless it is marked as delivered it comes again, later each time. */
  claim(): Promise<Alert | undefined>;
  markDelivered(id: string): Promise<void>;
}

export interface AlertStores extends ReleaseStores {
  settings: SettingsStore;
  alerts: AlertStore;
}
