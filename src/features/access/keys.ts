import type { ApiKey, KeyRequest } from "../../api/access.ts";
import { newId } from "../../lib/ids.ts";
import { hashSecret, newSecret } from "../../lib/random-secret.ts";
import { localActor } from "../../lib/terminal/local-actor.ts";
import { isoOf } from "../../lib/time.ts";
import type { AuditEntry } from "../../model/audit.ts";
import { SCOPES, type Scope } from "../../model/caller.ts";
import { keySuffix } from "../../model/projects.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Db, Engine } from "../../storage/engine.ts";
import type { Tables } from "../../storage/tables.ts";

const keyOf = ({ id, name, scopes, agent, created_at, revoked_at }: Tables["api_keys"]): ApiKey => ({
  id,
  name,
  scopes: scopes.split(",") as Scope[],
  agent,
  created_at: isoOf(created_at),
  revoked_at: revoked_at === null ? null : isoOf(revoked_at),
});

const MAX_REMEMBERED = 10_000;

/** One project's keys. All are kept together, since a key must be found before its project is known. */
export class KeyStore {
  readonly #engine: Engine;
  readonly #project: string;
  readonly #own: Engine;
  readonly #projectsByHash = new Map<string, string>();

  /** `own` is the project's store, for its audit log. */
  constructor(engine: Engine, project: string, own: Engine) {
    [this.#engine, this.#project, this.#own] = [engine, project, own];
  }

  /** Before the commit, so that there is no change without its entry. */
  #audit(tx: Db, entry: AuditEntry): Promise<void> {
    return writeAudit(this.#own === this.#engine ? tx : this.#own.writer, entry);
  }

  /** The secret is returned once and only its hash is stored. */
  async create(
    { name = null, agent = null, ...request }: KeyRequest,
    actor = localActor(),
  ): Promise<ApiKey & { key: string }> {
    const [key, id, scopes] = [
      newSecret("swk") + keySuffix(this.#project),
      newId("key"),
      SCOPES.filter((one) => request.scopes.includes(one)),
    ];
    const row = {
      id,
      hash: hashSecret(key),
      name,
      agent,
      scopes: scopes.join(),
      created_by: actor,
      created_at: Date.now(),
      revoked_at: null,
      project: this.#project,
    };
    await this.#engine.writer.transaction().execute(async (tx) => {
      await tx.insertInto("api_keys").values(row).execute();
      await this.#audit(tx, { actor, action: "key.create", agent, subject: id, details: { name, scopes } });
    });
    return { key, ...keyOf(row) };
  }

  /** Revoked keys too. With a `hash`, only the key whose secret has it. */
  async list(hash?: string): Promise<ApiKey[]> {
    const keys = this.#engine.reader
      .selectFrom("api_keys")
      .selectAll()
      .where("project", "=", this.#project)
      .orderBy("created_at");
    return (await (hash === undefined ? keys : keys.where("hash", "=", hash)).execute()).map(keyOf);
  }

  /** In any project. */
  async find(hash: string): Promise<(ApiKey & { project: string }) | undefined> {
    const [row] = await this.#engine.reader.selectFrom("api_keys").selectAll().where("hash", "=", hash).execute();
    return row && { ...keyOf(row), project: row.project };
  }

  /** It is remembered, since a key that works never changes its project. It does not say that the key works. */
  async projectOf(hash: string): Promise<string | undefined> {
    const project = this.#projectsByHash.get(hash) ?? (await this.find(hash))?.project;
    if (this.#projectsByHash.size >= MAX_REMEMBERED) this.#projectsByHash.clear();
    if (project) this.#projectsByHash.set(hash, project);
    return project;
  }

  async makerOf(id: string): Promise<string | null> {
    const [key] = await this.#engine.reader.selectFrom("api_keys").select("created_by").where("id", "=", id).execute();
    return key?.created_by ?? null;
  }

  /** False if there is no such key. */
  revoke(id: string, actor = localActor()): Promise<boolean> {
    return this.#engine.writer.transaction().execute(async (tx) => {
      const own = tx.selectFrom("api_keys").select(["agent", "revoked_at"]).where("project", "=", this.#project);
      const [key] = await own.where("id", "=", id).execute();
      if (key?.revoked_at === null) {
        await tx.updateTable("api_keys").set({ revoked_at: Date.now() }).where("id", "=", id).execute();
        await this.#audit(tx, { actor, action: "key.revoke", agent: key.agent, subject: id });
      }
      return key !== undefined;
    });
  }

  /** Whether a key was ever made, in any project; revoking the last one does not open the service again. */
  async any(): Promise<boolean> {
    return (await this.#engine.reader.selectFrom("api_keys").select("id").limit(1).execute()).length > 0;
  }
}
