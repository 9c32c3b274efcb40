import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { isoOf } from "../../lib/time.ts";
import { looksAlike } from "../../model/operator-names.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Db, Engine } from "../../storage/engine.ts";
import { enqueueAlerts } from "../alerts/index.ts";
import { type Authority, type OperatorStore, spentLink } from "./operators.ts";
import { describeRecovery, RECOVERY_ACTION } from "./recovery.ts";

const hasLink = async (db: Db, hash: string): Promise<boolean> =>
  (
    await db
      .selectFrom("setup_links")
      .select("hash")
      .where("hash", "=", hash)
      .where("expires_at", ">", Date.now())
      .execute()
  ).length > 0;

async function recordChange(tx: Db, { actor, isRecovery }: Authority, action: string, subject: string): Promise<void> {
  await writeAudit(tx, { actor, action, subject });
  if (!isRecovery) return;
  await writeAudit(tx, { actor, action: RECOVERY_ACTION, subject });
  const [text, details] = [describeRecovery({ actor, subject }), { actor, action, operator: subject }];
  await enqueueAlerts(tx, [{ id: newId("recovery"), event: "operator_recovered", agent: null, text, details }]);
}

/** A removed operator keeps a row without a password, as the record that there has been one. */
export function operatorStore(engine: Engine): OperatorStore {
  const { reader, writer } = engine;
  const present = reader.selectFrom("operators").where("password_hash", "is not", null);

  const replaceHash = (
    name: string,
    password_hash: string | null,
    authority: Authority,
    action: string,
  ): Promise<void> =>
    engine.exclusively("operators", async (tx) => {
      const { numUpdatedRows } = await tx
        .updateTable("operators")
        .set({ password_hash })
        .where("name", "=", name)
        .where("password_hash", "is not", null)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) throw new Refusal("not_found", "there is no such operator");
      await tx.deleteFrom("sessions").where("operator", "=", name).execute();
      await tx.deleteFrom("sign_in_attempts").where("subject", "=", `name:${name}`).execute();
      await recordChange(tx, authority, action, name);
    });

  return {
    add: (name, password_hash, authority) =>
      engine.exclusively("operators", async (tx) => {
        if (authority.setupHash !== undefined && !(await hasLink(tx, authority.setupHash))) throw spentLink();
        const known = await tx.selectFrom("operators").select(["name", "password_hash"]).execute();
        if (authority.isFirst && known.length > 0)
          throw new Refusal("forbidden", "there is an operator by now, whose password this needs");
        // A removed operator's name may be used again, but not imitated: the audit log still shows it.
        const twin = known.find(
          (other) => looksAlike(other.name, name) && (other.password_hash || other.name !== name),
        );
        if (twin) throw new Refusal("conflict", `there already is an operator named ${twin.name}`);
        await tx.deleteFrom("setup_links").execute();
        await tx.deleteFrom("operators").where("name", "=", name).execute();
        const created_at = Date.now();
        await tx.insertInto("operators").values({ name, password_hash, created_at }).execute();
        await recordChange(tx, authority, "operator.create", name);
        return { name, created_at: isoOf(created_at) };
      }),
    async list() {
      const rows = await present.select(["name", "created_at"]).orderBy("name").execute();
      return rows.map(({ name, created_at }) => ({ name, created_at: isoOf(created_at) }));
    },
    passwordHash: async (name) =>
      (await present.select("password_hash").where("name", "=", name).executeTakeFirst())?.password_hash ?? undefined,
    setPassword: (name, hash, authority) => replaceHash(name, hash, authority, "operator.password"),
    remove: (name, authority) => replaceHash(name, null, authority, "operator.remove"),
    any: async () => (await reader.selectFrom("operators").select("name").limit(1).execute()).length > 0,
    async addSetupLink(hash, expires_at) {
      await writer.deleteFrom("setup_links").where("expires_at", "<=", Date.now()).execute();
      await writer.insertInto("setup_links").values({ hash, expires_at }).execute();
    },
    hasSetupLink: (hash) => hasLink(reader, hash),
  };
}
