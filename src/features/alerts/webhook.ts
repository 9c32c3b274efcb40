import { createHmac } from "node:crypto";
import { request } from "undici";
import { type DeliveryResult, WebhookSettings, type WebhookView } from "../../api/alerts.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { newSecret } from "../../lib/random-secret.ts";
import { messageOf } from "../../lib/text.ts";
import { projectPrefix } from "../../model/projects.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { Alert } from "./store.ts";

type Webhook = Omit<WebhookView, "last_delivery">;
type LastDelivery = WebhookView["last_delivery"];

const TIMEOUT_MS = 5000;
const [SETTING, LAST_DELIVERY] = ["webhook", "webhook.last_delivery"];

export async function readWebhook(settings: SettingsStore): Promise<Webhook> {
  return (await settings.get<Webhook>(SETTING)) ?? { ...WebhookSettings.parse({ url: null }), secret: null };
}

export async function viewWebhook(settings: SettingsStore): Promise<WebhookView> {
  return { ...(await readWebhook(settings)), last_delivery: (await settings.get<LastDelivery>(LAST_DELIVERY)) ?? null };
}

export async function saveWebhook(
  settings: SettingsStore,
  wanted: WebhookSettings,
  actor: string,
): Promise<WebhookView> {
  const before = await readWebhook(settings);
  const secret = before.secret ?? newSecret("swh");
  // The path of a chat webhook is its credential, so the audit log gets the origin alone.
  const details = { origin: wanted.url && new URL(wanted.url).origin, events: wanted.events };
  await settings.set(SETTING, { ...wanted, secret }, { actor, action: "webhook.set", details });
  // What happened at another address says nothing about this one.
  if (wanted.url !== before.url) await settings.set(LAST_DELIVERY, null);
  return viewWebhook(settings);
}

/** Chat services read `<!channel>` and `<url|label>` in `text`, and agents choose their tools' names. */
const inert = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("@", "@\u200b");

/** What the links in a project's alerts start with. */
export const pagesAt = (publicUrl: string | undefined, project: string): string | undefined =>
  publicUrl && publicUrl + projectPrefix(project);

function bodyOf({ path, ...alert }: Alert, publicUrl?: string): string {
  const url = publicUrl && path ? publicUrl + path : null;
  const text = inert(alert.text) + (url ? ` <${inert(url)}|Open in Spanwheel>` : "");
  return JSON.stringify({ ...alert, text, url, sent_at: new Date().toISOString() });
}

async function post(url: string, secret: string, body: string): Promise<DeliveryResult> {
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  try {
    const headers = { "content-type": "application/json", "x-spanwheel-signature": signature };
    const response = await request(url, {
      method: "POST",
      headers,
      body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
      reset: true,
    });
    await response.body.dump();
    return { ok: response.statusCode < 300, detail: `HTTP ${response.statusCode}` };
  } catch (error) {
    return { ok: false, detail: messageOf(error) || "the connection failed" };
  }
}

export async function deliver(settings: SettingsStore, alert: Alert, publicUrl?: string): Promise<DeliveryResult> {
  const { url, secret } = await readWebhook(settings);
  if (!url || !secret) throw new Refusal("conflict", "no webhook URL is set");
  const result = await post(url, secret, bodyOf(alert, publicUrl));
  const last: LastDelivery = { ...result, at: new Date().toISOString(), event: alert.event };
  await settings.set(LAST_DELIVERY, last);
  return result;
}

export const deliverTest = (settings: SettingsStore, publicUrl?: string): Promise<DeliveryResult> =>
  deliver(
    settings,
    {
      id: newId("test"),
      event: "test",
      agent: null,
      text: "Spanwheel can reach this webhook.",
      path: "/settings/webhook",
      details: {},
    },
    publicUrl,
  );
