// The accounts of those who come by single sign-on.
import { isDeepStrictEqual } from "node:util";
import { isAtLeast } from "../../../model/caller.ts";
import { looksAlike, OperatorName } from "../../../model/operator-names.ts";
import type { GroupRole } from "../../../model/single-sign-on.ts";
import type { Db } from "../../../storage/engine.ts";
import { recordChange } from "../authority.ts";
import { type Roles, rolesOf } from "../roles.ts";

export interface Person {
  /** The issuer and subject. Nothing else finds an account, since people can often choose their name and e-mail. */
  identity: string;
  /** What they might be called, the best first. */
  names: string[];
  groups: string[];
}

const ACTOR = "service:sso";

function rolesFor({ groups }: Person, mapping: GroupRole[]): Roles {
  const roles: Roles = new Map();
  for (const { group, project, role } of mapping)
    if (groups.includes(group) && !isAtLeast(roles.get(project), role)) roles.set(project, role);
  return roles;
}

/** A name with a password can hold no brackets, so neither kind can take or imitate the other's. */
async function addAccount(tx: Db, { identity, names }: Person): Promise<string> {
  const stem = names.map((name) => OperatorName.safeParse(name).data).find(Boolean) ?? "someone";
  const others = await tx.selectFrom("operators").select("name").where("identity", "is not", null).execute();
  let name = `${stem} (sso)`;
  for (let count = 2; others.some((other) => looksAlike(other.name, name)); count++) name = `${stem} (sso ${count})`;
  await tx.insertInto("operators").values({ name, identity, created_at: Date.now() }).execute();
  await recordChange(tx, { actor: ACTOR }, "operator.create", name, { identity });
  return name;
}

/** Makes the person's roles those of their groups, and gives their name unless that leaves none. */
export async function admitPerson(tx: Db, person: Person, mapping: GroupRole[]): Promise<string | undefined> {
  const roles = rolesFor(person, mapping);
  const [known] = await tx.selectFrom("operators").select("name").where("identity", "=", person.identity).execute();
  if (!known && roles.size === 0) return undefined;
  const operator = known?.name ?? (await addAccount(tx, person));
  const held = await rolesOf(tx, operator);
  if (!isDeepStrictEqual(held, roles)) {
    await tx.deleteFrom("operator_roles").where("operator", "=", operator).execute();
    for (const [project, role] of roles)
      await tx.insertInto("operator_roles").values({ operator, project, role }).execute();
    for (const project of new Set([...held.keys(), ...roles.keys()])) {
      const [role = null, was = null] = [roles.get(project), held.get(project)];
      if (role !== was) await recordChange(tx, { actor: ACTOR, project }, "operator.role", operator, { role, was });
    }
  }
  if (roles.size > 0) return operator;
  await tx.deleteFrom("sessions").where("operator", "=", operator).execute();
  return undefined;
}
