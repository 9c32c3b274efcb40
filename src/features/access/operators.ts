import type { Operator } from "../../api/access.ts";
import { Refusal } from "../../lib/errors.ts";
import { hashSecret, newSecret } from "../../lib/random-secret.ts";
import { DAY, isoOf } from "../../lib/time.ts";
import { DEFAULT_PROJECT, type LeastRole, type Role, requireRole } from "../../model/caller.ts";
import { looksAlike, normalName } from "../../model/operator-names.ts";
import type { GroupRole } from "../../model/single-sign-on.ts";
import { type Db, type Engine, upsert } from "../../storage/engine.ts";
import type { Tables } from "../../storage/tables.ts";
import { type Authority, NO_SUCH_OPERATOR, reachOf, reachOver, recordChange } from "./authority.ts";
import { hashPassword, verifyPassword } from "./passwords.ts";
import { type Roles, requireAnOwner, roleIn, rolesOf } from "./roles.ts";
import { admitPerson, type Person } from "./sso/people.ts";

const SPENT_LINK =
  "this link was used or has expired; restart the service for a new one, or run: spanwheel operator create";

async function refuseSpentLink(db: Db, { setupToken }: Authority): Promise<void> {
  if (setupToken === undefined) return;
  const [link] = await db.selectFrom("setup_links").selectAll().where("hash", "=", hashSecret(setupToken)).execute();
  if (!link || link.expires_at <= Date.now()) throw new Refusal("forbidden", SPENT_LINK);
}

async function requirePasswordAccount(tx: Db, name: string): Promise<Tables["operators"]> {
  const account = await tx.selectFrom("operators").selectAll().where("name", "=", name).executeTakeFirst();
  if (account?.identity)
    throw new Refusal(
      "conflict",
      `${name} comes by single sign-on, so has no password here, and groups set their role`,
    );
  if (!account?.password_hash) throw new Refusal("not_found", NO_SUCH_OPERATOR);
  return account;
}

/** It ends the operator's sessions too. */
async function changeAccount(tx: Db, name: string, change: Partial<Tables["operators"]>): Promise<void> {
  await tx.updateTable("operators").set(change).where("name", "=", name).execute();
  await tx.deleteFrom("sessions").where("operator", "=", name).execute();
  await tx.deleteFrom("sign_in_attempts").where("subject", "=", `name:${name}`).execute();
}

/** A removed operator keeps a row without a password, as the record that there has been one. */
export class OperatorStore {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Refuses a name that looks like a taken one. Any new operator spends every set-up link. */
  async add(
    { name, password, role = "admin" }: { name: string; password: string; role?: Role },
    authority: Authority,
  ): Promise<Operator> {
    // Checked before the slow hash too, so that guessing at the link costs the service nothing.
    await refuseSpentLink(this.#engine.reader, authority);
    const password_hash = await hashPassword(password);
    return this.#engine.exclusively("operators", async (tx) => {
      await refuseSpentLink(tx, authority);
      const { project, isOwner } = await reachOf(tx, authority);
      if (authority.isFirst && (role !== "admin" || project !== DEFAULT_PROJECT))
        throw new Refusal("conflict", `the first operator must be an admin of the project ${DEFAULT_PROJECT}`);
      const known = await tx.selectFrom("operators").select(["name", "password_hash"]).execute();
      if (authority.isFirst && known.length > 0)
        throw new Refusal("forbidden", "there is an operator by now, whose password this needs");
      // A removed operator's name may be used again, but not imitated: the audit log still shows it.
      const alike = known.find((other) => looksAlike(other.name, name) && (other.password_hash || other.name !== name));
      if (alike) throw new Refusal("conflict", `there already is an operator named ${alike.name}`);
      await tx.deleteFrom("setup_links").execute();
      await tx.deleteFrom("operators").where("name", "=", name).execute();
      const created_at = Date.now();
      await tx
        .insertInto("operators")
        .values({ name, password_hash, created_at, confined_to: isOwner ? null : project })
        .execute();
      await tx.insertInto("operator_roles").values({ operator: name, project, role }).execute();
      await recordChange(tx, authority, "operator.create", name, { role });
      return { name, role, single_sign_on: false, created_at: isoOf(created_at) };
    });
  }

  async list(project = DEFAULT_PROJECT): Promise<Operator[]> {
    const rows = await this.#engine.reader
      .selectFrom("operators")
      .innerJoin("operator_roles", "operator_roles.operator", "operators.name")
      .select(["name", "role", "identity", "created_at"])
      .where("project", "=", project)
      .orderBy("name")
      .execute();
    return rows.map(({ identity, created_at, ...row }) => ({
      ...row,
      single_sign_on: identity !== null,
      created_at: isoOf(created_at),
    }));
  }

  roles(name: string): Promise<Roles> {
    return rolesOf(this.#engine.reader, name);
  }

  async roleIn(name: string, project: string): Promise<LeastRole | undefined> {
    return roleIn(await this.roles(name), project);
  }

  /** The stored name of the operator who is meant, in any project. */
  async find(typed: string): Promise<string | undefined> {
    const present = this.#engine.reader
      .selectFrom("operators")
      .select("name")
      .where((eb) => eb("password_hash", "is not", null).or("identity", "is not", null));
    const names = (await present.orderBy("name").execute()).map(({ name }) => name);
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
    const password_hash = await hashPassword(password);
    await this.#engine.exclusively("operators", async (tx) => {
      const reach = name === authority.actor ? undefined : await reachOver(tx, name, authority);
      await requirePasswordAccount(tx, name);
      if (reach && !reach.isOwner && reach.roles.size > 1)
        throw new Refusal("forbidden", `only an admin of the project ${DEFAULT_PROJECT} can set this password`);
      const confinement = reach && { confined_to: reach.isOwner ? null : reach.project };
      await changeAccount(tx, name, { password_hash, ...confinement });
      await recordChange(tx, authority, "operator.password", name);
    });
  }

  setRole(name: string, role: Role, authority: Authority): Promise<void> {
    return this.#engine.exclusively("operators", async (tx) => {
      const { project, roles } = await reachOver(tx, name, authority);
      const { confined_to } = await requirePasswordAccount(tx, name);
      if (confined_to !== null && confined_to !== project) {
        const risk = `an admin of ${confined_to} chose the password of ${name}, and would gain this role too`;
        throw new Refusal("conflict", `${risk}; set a new password first`);
      }
      if (roles.get(project) === role) return;
      await upsert(tx, "operator_roles", ["operator", "project"], [{ operator: name, project, role }]);
      if (roleIn(roles, project) === "owner") await requireAnOwner(tx);
      await recordChange(tx, authority, "operator.role", name, { role, was: roles.get(project) ?? null });
    });
  }

  /** The name of one whom the provider vouches for, unless their groups give them no role. */
  admit(person: Person, mapping: GroupRole[]): Promise<string | undefined> {
    return this.#engine.exclusively("operators", (tx) => admitPerson(tx, person, mapping));
  }

  /** The account goes with its last role. */
  async remove(name: string, authority: Authority, { everywhere = false } = {}): Promise<void> {
    if (name === authority.actor)
      throw new Refusal("conflict", "another operator must remove you, so that one is always left");
    await this.#engine.exclusively("operators", async (tx) => {
      const { project, isOwner, roles } = await reachOver(tx, name, authority);
      if (everywhere && !isOwner) requireRole("admin", "owner");
      if (!everywhere && !roles.has(project)) throw new Refusal("not_found", NO_SUCH_OPERATOR);
      const held = tx.deleteFrom("operator_roles").where("operator", "=", name);
      await (everywhere ? held : held.where("project", "=", project)).execute();
      if (roleIn(roles, project) === "owner") await requireAnOwner(tx);
      if (everywhere || roles.size === 1) await changeAccount(tx, name, { password_hash: null });
      await recordChange(tx, authority, "operator.remove", name, everywhere ? { everywhere } : {});
    });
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
}
