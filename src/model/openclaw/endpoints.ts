import { NO_KEY } from "../endpoints.ts";
import { ENDPOINT_PROVIDER, type EndpointModel } from "../release.ts";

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
  async prepareRuntimeAuth(call: { provider: string; model: { baseUrl: string } }): Promise<object | undefined> {
    return call.provider === ENDPOINT_PROVIDER ? { apiKey: keyFor(call.model.baseUrl) ?? NO_KEY } : undefined;
  },
});
