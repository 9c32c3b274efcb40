import { withStore } from "../../../app/cli/data.ts";
import { hashSecret } from "../../../lib/random-secret.ts";
import { type ApiKey, createKey } from "../../access/index.ts";
import { type DataOptions, hasStore } from "../../command-options.ts";
import type { Change } from "./changes.ts";
import type { Plugin } from "./plugins.ts";

export type KeyHolder = Pick<Plugin, "id" | "scope">;

/** The data folder's record of a key in a plugin's config, if the key is from there. */
export async function findKey(options: DataOptions, secret: unknown): Promise<ApiKey | undefined> {
  if (typeof secret !== "string" || !hasStore(options)) return undefined;
  return withStore(options, ({ keys }) => keys.find(hashSecret(secret)));
}

export const makeKey = async (options: DataOptions, { id, scope }: KeyHolder, agent: string): Promise<string> =>
  (await withStore(options, ({ keys }) => createKey(keys, { scopes: [scope], agent, name: id }))).key;

/** Revokes the key if `connect` made it and it still works. One that the owner made may be in use elsewhere. */
export function revocation(options: DataOptions, key: ApiKey | undefined, { id }: KeyHolder): Change[] {
  if (key?.name !== id || key.revoked_at !== null) return [];
  return [{ what: `revoke the key ${key.id}`, make: () => withStore(options, ({ keys }) => keys.revoke(key.id)) }];
}
