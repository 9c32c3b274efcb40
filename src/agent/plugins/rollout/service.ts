import { asObject, asText, type JsonObject, parseEmbedded } from "../../../lib/json.ts";
import { causeOf } from "../../../model/declined.ts";
import type { Settings } from "./settings.ts";
import { fetch } from "./vendor.ts";

export interface Answer {
  status: number;
  body: JsonObject;
}

export const refusalIn = ({ status, body }: Answer): string =>
  `the service answered HTTP ${status}${asText(body.message) ? `: ${body.message}` : ""}`;

/** A proxy in front of a service that is down can answer 404 too. */
export const isLeaseLost = ({ body }: Answer): boolean => body.error === "conflict" || body.error === "not_found";

/** Every request of the plugin is made here. A redirect is never followed, so the key goes nowhere else. */
export async function post({ url, key }: Settings, path: string, body: object, signal: AbortSignal): Promise<Answer> {
  try {
    const response = await fetch(url + path, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify(body),
      redirect: "manual",
      signal,
    });
    return { status: response.status, body: asObject(parseEmbedded(await response.text())) ?? {} };
  } catch (error) {
    throw new Error(`cannot reach ${url}: ${causeOf(error)}`);
  }
}
