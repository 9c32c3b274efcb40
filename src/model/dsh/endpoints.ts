// Offers a release's endpoint to dsh as a model, through dsh's own client for such endpoints.
import { messageOf } from "../../lib/text.ts";
import { type Declined, declined } from "../declined.ts";
import { keyFor, NO_KEY } from "../endpoints.ts";
import { ENDPOINT_PROVIDER, type EndpointModel, type HostModel } from "../release.ts";
import type { Host, ModelAdapter } from "./host.ts";

const CLIENT = "@deepseek-ai/dsh-llm-pi-ai";

interface ClientPlugin {
  Config(config: object): object;
  apply(context: object, config: object): void;
}

/**
 * dsh can mount that plugin only once, and it exports no way to build its adapter. So it runs on a context of its own,
 * which also keeps the key out of the environment and the host's credentials away from the endpoint.
 */
async function adapterFor(host: Host, provider: string, model: EndpointModel, key: string): Promise<ModelAdapter> {
  const client = (await host.get("loader").import(CLIENT)) as ClientPlugin;
  const models = [{ id: model.name, contextWindow: model.context_window, maxTokens: model.max_tokens }];
  const profile = { api: model.api, baseURL: model.base_url, apiKeyEnv: "SPANWHEEL_MODEL_KEY", models };
  const adapters: ModelAdapter[] = [];
  const context = {
    get: (service: string) => (service === "credentials" ? { resolve: async () => ({ value: key }) } : undefined),
    inject() {},
    logger: console,
    llm: {
      registerAdapter: (_providers: string[], adapter: ModelAdapter) => adapters.push(adapter),
      registerConfigurableProviders() {},
      registerModelDiscovery() {},
    },
  };
  client.apply(context, client.Config({ providers: { [provider]: profile } }));
  if (!adapters[0]) throw new Error(`${CLIENT} made no adapter`);
  return adapters[0];
}

/** Says why dsh cannot call this model. It calls nothing itself. */
export async function modelObstacle(host: Host, model: HostModel | EndpointModel): Promise<Declined | undefined> {
  try {
    if ("provider" in model) await host.llm.resolveModelInfo(model.provider, model.name);
    else await adapterFor(host, ENDPOINT_PROVIDER, model, NO_KEY);
    return undefined;
  } catch (error) {
    const reason = "provider" in model ? "provider_unknown" : "api_unsupported";
    return declined(reason, `dsh cannot call ${model.name}: ${messageOf(error)}`);
  }
}

export interface Endpoints {
  add(model: EndpointModel): Promise<void>;
  close(): void;
}

/** Registers a provider whose models are the endpoints that are added, by name. */
export function offerEndpoints(host: Host, provider: string, keys: { modelKeys: Record<string, string> }): Endpoints {
  const adapters = new Map<string, ModelAdapter>();
  function adapterOf(name: string): ModelAdapter {
    const adapter = adapters.get(name);
    if (!adapter) throw new Error(`no release offers the model ${name}`);
    return adapter;
  }
  const close = host.llm.registerAdapter([provider], {
    providerInfo: (id) => ({ id, name: "Spanwheel" }),
    providerRetryPolicy: () => undefined,
    // A model that a user picks becomes dsh's default, which would outlast the release.
    listModels: async () => [],
    resolveModel: async (id, name, signal) => adapterOf(name).resolveModel(id, name, signal),
    stream: (request) => adapterOf(request.model).stream(request),
  });
  return {
    async add(model) {
      adapters.set(model.name, await adapterFor(host, provider, model, keyFor(keys, model.base_url) ?? NO_KEY));
    },
    close,
  };
}
