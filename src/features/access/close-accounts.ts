import type { Db, Engine } from "../../storage/engine.ts";

/** No project can have this name, so one that is made again inherits nothing. */
const DELETED = ":deleted";

/**
 * Ends every right in a project, in the transaction that deletes it. Its keys stay, revoked, so that a sender is told
 * so. As when an operator is removed, an account goes with its last role.
 */
export async function closeAccountsOf(engine: Engine, tx: Db, project: string): Promise<void> {
  await engine.lock(tx, "operators");
  const revoked = { project: DELETED, name: null, agent: null, revoked_at: Date.now() };
  await tx.updateTable("api_keys").set(revoked).where("project", "=", project).execute();
  const roles = tx.selectFrom("operator_roles").select("operator");
  const leaving = roles
    .where("project", "=", project)
    .where("operator", "not in", roles.where("project", "<>", project));
  await tx.deleteFrom("sessions").where("operator", "in", leaving).execute();
  await tx.updateTable("operators").set({ password_hash: null }).where("name", "in", leaving).execute();
  await tx.updateTable("operators").set({ confined_to: null }).where("confined_to", "=", project).execute();
  await tx.deleteFrom("operator_roles").where("project", "=", project).execute();
}
