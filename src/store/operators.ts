import { type OperatorStore, spentLink } from "../access/operators.ts";
import { Refusal } from "../domain/errors.ts";
import { isoOf } from "../domain/time.ts";
import { writeAudit } from "./audit.ts";
import type { Db, Engine } from "./engine.ts";

const hasLink = async (db: Db, hash: string): Promise<boolean> =>
  (
    await db
      .selectFrom("setup_links")
      .select("hash")
      .where("hash", "=", hash)
      .where("expires_at", ">", Date.now())
      .execute()
  ).length > 0;

/** A removed operator keeps a row without a password, as the record that there has been one. */
export function operatorStore(engine: Engine): OperatorStore {
  const { reader, writer } = engine;
  const present = reader.selectFrom("operators").where("password_hash", "is not", null);

  const replaceHash = (name: string, password_hash: string | null, actor: string, action: string): Promise<boolean> =>
    engine.exclusively("operators", async (tx) => {
      const { numUpdatedRows } = await tx
        .updateTable("operators")
        .set({ password_hash })
        .where("name", "=", name)
        .where("password_hash", "is not", null)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) return false;
      await tx.deleteFrom("sessions").where("operator", "=", name).execute();
      await tx.deleteFrom("sign_in_attempts").where("subject", "=", `name:${name}`).execute();
      await writeAudit(tx, { actor, action, subject: name });
      return true;
    });

  return {
    add: (name, password_hash, { actor, setupHash }) =>
      engine.exclusively("operators", async (tx) => {
        if (setupHash !== undefined && !(await hasLink(tx, setupHash))) throw spentLink();
        await tx.deleteFrom("setup_links").execute();
        await tx.deleteFrom("operators").where("name", "=", name).where("password_hash", "is", null).execute();
        const added = await tx
          .insertInto("operators")
          .values({ name, password_hash, created_at: Date.now() })
          .onConflict((conflict) => conflict.doNothing())
          .returning("created_at")
          .executeTakeFirst();
        if (!added) throw new Refusal("conflict", `there already is an operator named ${name}`);
        await writeAudit(tx, { actor, action: "operator.create", subject: name });
        return { name, created_at: isoOf(added.created_at) };
      }),
    async list() {
      const rows = await present.select(["name", "created_at"]).orderBy("name").execute();
      return rows.map(({ name, created_at }) => ({ name, created_at: isoOf(created_at) }));
    },
    passwordHash: async (name) =>
      (await present.select("password_hash").where("name", "=", name).executeTakeFirst())?.password_hash ?? undefined,
    setPassword: (name, hash, actor) => replaceHash(name, hash, actor, "operator.password"),
    remove: (name, actor) => replaceHash(name, null, actor, "operator.remove"),
    any: async () => (await reader.selectFrom("operators").select("name").limit(1).execute()).length > 0,
    async addSetupLink(hash, expires_at) {
      await writer.deleteFrom("setup_links").where("expires_at", "<=", Date.now()).execute();
      await writer.insertInto("setup_links").values({ hash, expires_at }).execute();
    },
    hasSetupLink: (hash) => hasLink(reader, hash),
  };
}
