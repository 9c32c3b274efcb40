import { asObject } from "../../lib/json.ts";
import { ENDPOINT_PROVIDER, type EndpointModel } from "../release.ts";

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

/** An OpenClaw provider that offers the models in `endpoints`, by name, and no other. */
export const endpointProvider = (
  endpoints: ReadonlyMap<string, EndpointModel>,
  keyFor: (baseUrl: string) => string | undefined,
): object => ({
  id: ENDPOINT_PROVIDER,
  label: "Spanwheel",
  auth: [],
  resolveDynamicModel({ provider, modelId }: { provider: string; modelId: string }): object | undefined {
    const model = provider === ENDPOINT_PROVIDER ? endpoints.get(modelId) : undefined;
    return (
      model && {
        provider,
        id: model.name,
        name: model.name,
        api: model.api,
        baseUrl: model.base_url,
        contextWindow: model.context_window,
        maxTokens: model.max_tokens,
        reasoning: false,
        input: ["text"],
        cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
      }
    );
  },
  /** The key goes by the address that the host is about to call, whatever the release says. */
  async prepareRuntimeAuth(call: { provider: string; model: { baseUrl: string } }): Promise<object | undefined> {
    return call.provider === ENDPOINT_PROVIDER ? { apiKey: keyFor(call.model.baseUrl) ?? NO_KEY } : undefined;
  },
});
