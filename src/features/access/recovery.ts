// A change to the operators that no operator allowed. It cannot be prevented, so it is made loud.
import { DAY } from "../../lib/time.ts";
import type { AuditRecord } from "../../model/audit.ts";

export const RECOVERY_ACTION = "operator.recover";
const SHOWN_FOR_MS = 7 * DAY;

export const describeRecovery = ({ actor, subject }: Pick<AuditRecord, "actor" | "subject">): string =>
  `${actor} changed the operator "${subject}" with --recover, without any operator's password. ` +
  "If that was not one of you, secure the machine, remove that operator and check the audit log.";

/** Warnings of the recent ones among some recoveries. */
export const recoveryWarnings = (recoveries: AuditRecord[]): string[] =>
  recoveries
    .filter(({ at }) => Date.now() - Date.parse(at) < SHOWN_FOR_MS)
    .map((recovery) => `On ${recovery.at.slice(0, 10)}, ${describeRecovery(recovery)}`);
