import { asObject } from "../lib/json.ts";

/** Stands in wherever the host or a model client insists on a key and the settings have none. */
export const NO_KEY = "none";

export function httpUrl(text: string): URL | undefined {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

/** A plugin's `modelKeys` setting, by origin. Undefined if one of its names is no address. */
export function keysByOrigin(setting: unknown): Record<string, string> | undefined {
  const keys = Object.entries(asObject(setting) ?? {}).map(([address, key]) => [httpUrl(address)?.origin, String(key)]);
  return keys.every(([origin]) => origin) ? Object.fromEntries(keys) : undefined;
}

/** A key goes by the address that is about to be called, whatever the release says. */
export const keyFor = ({ modelKeys }: { modelKeys: Record<string, string> }, baseUrl: string): string | undefined =>
  modelKeys[new URL(baseUrl).origin];
