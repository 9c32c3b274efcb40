import type { Operator } from "../../api/access.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { hashSecret, newSecret } from "../../lib/random-secret.ts";
import { DAY, isoOf } from "../../lib/time.ts";
import { describeRecovery, RECOVERY_ACTION } from "../../model/audit.ts";
import { looksAlike, normalName } from "../../model/operator-names.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Db, Engine } from "../../storage/engine.ts";
import { enqueueAlerts } from "../alerts/index.ts";
import { hashPassword, verifyPassword } from "./passwords.ts";

const NO_SUCH_OPERATOR = "there is no such operator";
const SPENT_LINK =
  "this link was used or has expired; restart the service for a new one, or run: spanwheel operator create";

/** Who the audit log should name, and by what right they act if they are no operator. */
export interface Authority {
  actor: string;
  /** Holds only while there has never been an operator. */
  isFirst?: boolean;
  setupToken?: string;
  /** Nobody allowed it, so it raises an alert. */
  isRecovery?: boolean;
}

async function refuseSpentLink(db: Db, { setupToken }: Authority): Promise<void> {
  if (setupToken === undefined) return;
  const [link] = await db.selectFrom("setup_links").selectAll().where("hash", "=", hashSecret(setupToken)).execute();
  if (!link || link.expires_at <= Date.now()) throw new Refusal("forbidden", SPENT_LINK);
}

async function recordChange(tx: Db, { actor, isRecovery }: Authority, action: string, subject: string): Promise<void> {
  await writeAudit(tx, { actor, action, subject });
  if (!isRecovery) return;
  await writeAudit(tx, { actor, action: RECOVERY_ACTION, subject });
  const [text, details] = [describeRecovery({ actor, subject }), { actor, action, operator: subject }];
  await enqueueAlerts(tx, [{ id: newId("recovery"), event: "operator_recovered", agent: null, text, details }]);
}

/** A removed operator keeps a row without a password, as the record that there has been one. */
export class OperatorStore {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Refuses a name that looks like a taken one. Any new operator spends every set-up link. */
  async add({ name, password }: { name: string; password: string }, authority: Authority): Promise<Operator> {
    // Checked before the slow hash too, so that guessing at the link costs the service nothing.
    await refuseSpentLink(this.#engine.reader, authority);
    const password_hash = await hashPassword(password);
    return this.#engine.exclusively("operators", async (tx) => {
      await refuseSpentLink(tx, authority);
      const known = await tx.selectFrom("operators").select(["name", "password_hash"]).execute();
      if (authority.isFirst && known.length > 0)
        throw new Refusal("forbidden", "there is an operator by now, whose password this needs");
      // A removed operator's name may be used again, but not imitated: the audit log still shows it.
      const alike = known.find((other) => looksAlike(other.name, name) && (other.password_hash || other.name !== name));
      if (alike) throw new Refusal("conflict", `there already is an operator named ${alike.name}`);
      await tx.deleteFrom("setup_links").execute();
      await tx.deleteFrom("operators").where("name", "=", name).execute();
      const created_at = Date.now();
      await tx.insertInto("operators").values({ name, password_hash, created_at }).execute();
      await recordChange(tx, authority, "operator.create", name);
      return { name, created_at: isoOf(created_at) };
    });
  }

  async list(): Promise<Operator[]> {
    const present = this.#engine.reader.selectFrom("operators").selectAll().where("password_hash", "is not", null);
    const rows = await present.orderBy("name").execute();
    return rows.map(({ name, created_at }) => ({ name, created_at: isoOf(created_at) }));
  }

  /** The stored name of the operator who is meant. */
  async find(typed: string): Promise<string | undefined> {
    const names = (await this.list()).map(({ name }) => name);
    const [exact, normal] = [typed.trim().toLowerCase(), normalName(typed)];
    return names.find((name) => name === exact) ?? names.find((name) => normalName(name) === normal);
  }

  async require(typed: string): Promise<string> {
    const name = await this.find(typed);
    if (name === undefined) throw new Refusal("not_found", NO_SUCH_OPERATOR);
    return name;
  }

  async hasPassword(name: string | undefined, password: string): Promise<boolean> {
    const hashes = this.#engine.reader.selectFrom("operators").select("password_hash");
    const [row] = name === undefined ? [] : await hashes.where("name", "=", name).execute();
    return verifyPassword(password, row?.password_hash ?? undefined);
  }

  async setPassword(name: string, password: string, authority: Authority): Promise<void> {
    await this.#replaceHash(name, await hashPassword(password), authority);
  }

  async remove(name: string, authority: Authority): Promise<void> {
    if (name === authority.actor)
      throw new Refusal("conflict", "another operator must remove you, so that one is always left");
    await this.#replaceHash(name, null, authority);
  }

  /** Whether an operator was ever made; removing the last one does not open the service again. */
  async any(): Promise<boolean> {
    return (await this.#engine.reader.selectFrom("operators").select("name").limit(1).execute()).length > 0;
  }

  /** The token of a one-time link that makes the first operator; undefined once there has been one. */
  async issueSetupToken(): Promise<string | undefined> {
    if (await this.any()) return undefined;
    const token = newSecret("swl");
    const link = { hash: hashSecret(token), expires_at: Date.now() + DAY };
    await this.#engine.writer.deleteFrom("setup_links").where("expires_at", "<=", Date.now()).execute();
    await this.#engine.writer.insertInto("setup_links").values(link).execute();
    return token;
  }

  /** It ends the operator's sessions too. */
  #replaceHash(name: string, password_hash: string | null, authority: Authority): Promise<void> {
    return this.#engine.exclusively("operators", async (tx) => {
      const { numUpdatedRows } = await tx
        .updateTable("operators")
        .set({ password_hash })
        .where("name", "=", name)
        .where("password_hash", "is not", null)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) throw new Refusal("not_found", NO_SUCH_OPERATOR);
      await tx.deleteFrom("sessions").where("operator", "=", name).execute();
      await tx.deleteFrom("sign_in_attempts").where("subject", "=", `name:${name}`).execute();
      await recordChange(tx, authority, password_hash ? "operator.password" : "operator.remove", name);
    });
  }
}
