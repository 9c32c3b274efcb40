import { localActor } from "../../lib/terminal/local-actor.ts";
import { isoOf } from "../../lib/time.ts";
import type { Scope } from "../../model/caller.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Engine } from "../../storage/engine.ts";
import type { Tables } from "../../storage/tables.ts";
import type { ApiKey, KeyStore } from "./keys.ts";

const keyOf = ({ id, name, scopes, agent, created_at, revoked_at }: Tables["api_keys"]): ApiKey => ({
  id,
  name,
  scopes: scopes.split(",") as Scope[],
  agent,
  created_at: isoOf(created_at),
  revoked_at: revoked_at === null ? null : isoOf(revoked_at),
});

export function keyStore({ reader, writer }: Engine): KeyStore {
  const keys = reader.selectFrom("api_keys").selectAll();
  return {
    add: ({ id, name, scopes, agent, created_at }, hash, actor) =>
      writer.transaction().execute(async (tx) => {
        await tx
          .insertInto("api_keys")
          .values({ id, hash, name, agent, scopes: scopes.join(","), created_at: Date.parse(created_at) })
          .execute();
        await writeAudit(tx, { actor, action: "key.create", agent, subject: id, details: { name, scopes } });
      }),
    find: async (hash) => (await keys.where("hash", "=", hash).execute()).map(keyOf)[0],
    list: async () => (await keys.orderBy("created_at").execute()).map(keyOf),
    revoke: (id, actor = localActor()) =>
      writer.transaction().execute(async (tx) => {
        const key = await tx
          .selectFrom("api_keys")
          .select(["agent", "revoked_at"])
          .where("id", "=", id)
          .executeTakeFirst();
        if (key?.revoked_at === null) {
          await tx.updateTable("api_keys").set({ revoked_at: Date.now() }).where("id", "=", id).execute();
          await writeAudit(tx, { actor, action: "key.revoke", agent: key.agent, subject: id });
        }
        return key !== undefined;
      }),
    any: async () => (await keys.limit(1).execute()).length > 0,
  };
}
