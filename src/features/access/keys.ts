import type { ApiKey, KeyRequest } from "../../api/access.ts";
import { newId } from "../../lib/ids.ts";
import { hashSecret, newSecret } from "../../lib/random-secret.ts";
import { localActor } from "../../lib/terminal/local-actor.ts";
import { isoOf } from "../../lib/time.ts";
import { SCOPES, type Scope } from "../../model/caller.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Engine } from "../../storage/engine.ts";
import type { Tables } from "../../storage/tables.ts";

const keyOf = ({ id, name, scopes, agent, created_at, revoked_at }: Tables["api_keys"]): ApiKey => ({
  id,
  name,
  scopes: scopes.split(",") as Scope[],
  agent,
  created_at: isoOf(created_at),
  revoked_at: revoked_at === null ? null : isoOf(revoked_at),
});

export class KeyStore {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** The secret is returned once and only its hash is stored. */
  async create(
    { name = null, agent = null, ...request }: KeyRequest,
    actor = localActor(),
  ): Promise<ApiKey & { key: string }> {
    const [key, id, scopes] = [newSecret("swk"), newId("key"), SCOPES.filter((one) => request.scopes.includes(one))];
    const row = {
      id,
      hash: hashSecret(key),
      name,
      agent,
      scopes: scopes.join(),
      created_by: actor,
      created_at: Date.now(),
      revoked_at: null,
    };
    await this.#engine.writer.transaction().execute(async (tx) => {
      await tx.insertInto("api_keys").values(row).execute();
      await writeAudit(tx, { actor, action: "key.create", agent, subject: id, details: { name, scopes } });
    });
    return { key, ...keyOf(row) };
  }

  /** Revoked keys too. With a `hash`, only the key whose secret has it. */
  async list(hash?: string): Promise<ApiKey[]> {
    const keys = this.#engine.reader.selectFrom("api_keys").selectAll().orderBy("created_at");
    return (await (hash === undefined ? keys : keys.where("hash", "=", hash)).execute()).map(keyOf);
  }

  async find(hash: string): Promise<ApiKey | undefined> {
    return (await this.list(hash))[0];
  }

  async makerOf(id: string): Promise<string | null> {
    const [key] = await this.#engine.reader.selectFrom("api_keys").select("created_by").where("id", "=", id).execute();
    return key?.created_by ?? null;
  }

  /** False if there is no such key. */
  revoke(id: string, actor = localActor()): Promise<boolean> {
    return this.#engine.writer.transaction().execute(async (tx) => {
      const [key] = await tx.selectFrom("api_keys").select(["agent", "revoked_at"]).where("id", "=", id).execute();
      if (key?.revoked_at === null) {
        await tx.updateTable("api_keys").set({ revoked_at: Date.now() }).where("id", "=", id).execute();
        await writeAudit(tx, { actor, action: "key.revoke", agent: key.agent, subject: id });
      }
      return key !== undefined;
    });
  }

  /** Whether a key was ever made; revoking the last one does not open the service again. */
  async any(): Promise<boolean> {
    return (await this.#engine.reader.selectFrom("api_keys").select("id").limit(1).execute()).length > 0;
  }
}
