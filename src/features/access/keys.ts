import { z } from "zod";
import { newId } from "../../lib/ids.ts";
import { hashSecret, newSecret } from "../../lib/random-secret.ts";
import { localActor } from "../../lib/terminal/local-actor.ts";
import { SCOPES, type Scope } from "../../model/caller.ts";
import { AgentName } from "../../model/fields.ts";

export const KeyRequest = z.strictObject({
  scopes: z.array(z.enum(SCOPES)).min(1),
  agent: AgentName.nullish().describe("Confines the key to this agent"),
  name: AgentName.nullish().describe("A note on what the key is for"),
});

export interface ApiKey {
  id: string;
  name: string | null;
  scopes: Scope[];
  agent: string | null;
  created_at: string;
  revoked_at: string | null;
}

export interface KeyStore {
  add(key: ApiKey, hash: string, actor: string): Promise<void>;
  /** Revoked keys are found too. */
  find(hash: string): Promise<ApiKey | undefined>;
  list(): Promise<ApiKey[]>;
  /** False if there is no such key. */
  revoke(id: string, actor?: string): Promise<boolean>;
  /** Whether a key was ever made; revoking the last one does not open the service again. */
  any(): Promise<boolean>;
}

/** The secret is returned once and only its hash is stored. */
export async function createKey(
  keys: KeyStore,
  request: z.input<typeof KeyRequest>,
  actor: string = localActor(),
): Promise<ApiKey & { key: string }> {
  const { scopes, agent, name } = KeyRequest.parse(request);
  const secret = newSecret("swk");
  const key: ApiKey = {
    id: newId("key"),
    name: name ?? null,
    scopes: SCOPES.filter((scope) => scopes.includes(scope)),
    agent: agent ?? null,
    created_at: new Date().toISOString(),
    revoked_at: null,
  };
  await keys.add(key, hashSecret(secret), actor);
  return { key: secret, ...key };
}
