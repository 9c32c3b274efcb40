// Each operator's role in each project.
import { Refusal } from "../../lib/errors.ts";
import { DEFAULT_PROJECT, type LeastRole, type Role } from "../../model/caller.ts";
import type { Db } from "../../storage/engine.ts";

/** By project. */
export type Roles = Map<string, Role>;

export async function rolesOf(db: Db, operator: string): Promise<Roles> {
  const rows = await db.selectFrom("operator_roles").selectAll().where("operator", "=", operator).execute();
  return new Map(rows.map(({ project, role }) => [project, role]));
}

/** An owner runs the service, and so has every right in every project. */
export const roleIn = (roles: Roles, project: string): LeastRole | undefined =>
  roles.get(DEFAULT_PROJECT) === "admin" ? "owner" : roles.get(project);

/** For after a change, in its transaction. Only one with a password counts, since a provider may fail or drop its people. */
export async function requireAnOwner(tx: Db): Promise<void> {
  const owner = await tx
    .selectFrom("operator_roles")
    .innerJoin("operators", "operators.name", "operator_roles.operator")
    .select("name")
    .where((eb) => eb.and({ project: DEFAULT_PROJECT, role: "admin" }))
    .where("password_hash", "is not", null)
    .executeTakeFirst();
  if (!owner) throw new Refusal("conflict", "this is the last admin with a password; add another one first");
}
