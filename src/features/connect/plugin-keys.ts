import type { ApiKey } from "../../api/access.ts";
import type { Client } from "../../api/client.ts";
import { hashSecret } from "../../lib/random-secret.ts";
import { type ApiOptions, hasStore, placeOf } from "../command-options.ts";
import type { Cli } from "../feature.ts";
import type { Change } from "./changes.ts";
import type { Plugin } from "./plugins.ts";

export type KeyHolder = Pick<Plugin, "id" | "scope">;

/** Where the plugins' keys are made and revoked. */
export interface Keys {
  place: string;
  /** Asks that service, unless there is none yet. */
  read<T>(use: (api: Client) => Promise<T>): Promise<T | undefined>;
  write<T>(use: (api: Client) => Promise<T>): Promise<T>;
  /** The record of a key in a plugin's config, if the key is from here. */
  find(secret: unknown): Promise<ApiKey | undefined>;
  make(holder: KeyHolder, agent: string): Promise<string>;
  /** Revokes the key if `connect` made it and it still works. One that the owner made may be in use elsewhere. */
  revocation(key: ApiKey | undefined, holder: KeyHolder): Change[];
}

const keysAt = (options: ApiOptions, reach: Keys["write"]): Keys => ({
  place: options.url ?? placeOf(options),
  read: async (use) => (options.url || hasStore(options) ? reach(use) : undefined),
  write: reach,
  async find(secret) {
    if (typeof secret !== "string") return undefined;
    return (await this.read((api) => api.call("GET /v1/keys", { query: { hash: hashSecret(secret) } })))?.items[0];
  },
  make: async ({ id, scope }, agent) =>
    (await reach((api) => api.call("POST /v1/keys", { body: { scopes: [scope], agent, name: id } }))).key,
  revocation(key, { id }) {
    if (key?.name !== id || key.revoked_at !== null) return [];
    const make = (): Promise<void> => reach((api) => api.call("DELETE /v1/keys/:id", { params: { id: key.id } }));
    return [{ what: `revoke the key ${key.id}`, make }];
  },
});

/** A service is signed in to once. The data folder is opened only when needed, since many runs must not make one. */
export async function withKeys<T>(cli: Cli, options: ApiOptions, use: (keys: Keys) => Promise<T>): Promise<T> {
  if (options.url) return cli.asOperator(options, (api) => use(keysAt(options, (call) => call(api))));
  const [opened, finished] = [Promise.withResolvers<Client>(), Promise.withResolvers<void>()];
  let closed: Promise<void> | undefined;
  // Opening costs more than all the calls, so it stays open.
  const hold = (api: Client): Promise<void> => {
    opened.resolve(api);
    return finished.promise;
  };
  const reach: Keys["write"] = async (call) => {
    closed ??= cli.api(options, hold, { creates: true }).catch(opened.reject);
    return call(await opened.promise);
  };
  try {
    return await use(keysAt(options, reach));
  } finally {
    finished.resolve();
    await closed;
  }
}
