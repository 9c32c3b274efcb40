// By what right the operators are changed, and the record of it.
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { type AuditStore, describeRecovery, RECOVERY_ACTION } from "../../model/audit.ts";
import { DEFAULT_PROJECT, requireRole } from "../../model/caller.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Db } from "../../storage/engine.ts";
import { enqueueAlerts } from "../alerts/index.ts";
import { type Roles, roleIn, rolesOf } from "./roles.ts";

export const NO_SUCH_OPERATOR = "there is no such operator";

/** Who the audit log should name, and by what right they act if they are no operator. */
export interface Authority {
  actor: string;
  /** Where they act. Left out for `default`. */
  project?: string;
  /** That project's audit log. Without it the entry goes to that of `default`, as the service's. */
  log?: AuditStore;
  /** Holds only while there has never been an operator. */
  isFirst?: boolean;
  setupToken?: string;
  /** Nobody allowed it, so it raises an alert. */
  isRecovery?: boolean;
}

interface Reach {
  project: string;
  isOwner: boolean;
}

/** Refuses an operator who is no admin. An actor with a colon is no operator, but someone who has the data at hand. */
export async function reachOf(db: Db, { actor, project = DEFAULT_PROJECT, isFirst }: Authority): Promise<Reach> {
  const role = isFirst || actor.includes(":") ? "owner" : roleIn(await rolesOf(db, actor), project);
  requireRole(role, "admin");
  return { project, isOwner: role === "owner" };
}

/** To a project's admin, the people of other projects are as absent as those who do not exist. */
export async function reachOver(db: Db, name: string, authority: Authority): Promise<Reach & { roles: Roles }> {
  const [reach, roles] = [await reachOf(db, authority), await rolesOf(db, name)];
  if (!reach.isOwner && !roles.has(reach.project)) throw new Refusal("not_found", NO_SUCH_OPERATOR);
  return { ...reach, roles };
}

export async function recordChange(
  tx: Db,
  { actor, project = DEFAULT_PROJECT, log, isRecovery }: Authority,
  action: string,
  subject: string,
  change: object = {},
): Promise<void> {
  if (project === DEFAULT_PROJECT) await writeAudit(tx, { actor, action, subject, details: change });
  else if (log) await log.add({ actor, action, subject, details: change });
  else await writeAudit(tx, { actor, action, subject, details: { ...change, project } });
  if (!isRecovery) return;
  await writeAudit(tx, { actor, action: RECOVERY_ACTION, subject });
  const [text, details] = [describeRecovery({ actor, subject }), { actor, action, operator: subject }];
  await enqueueAlerts(tx, [{ id: newId("recovery"), event: "operator_recovered", agent: null, text, details }]);
}
