import { DAY } from "../lib/time.ts";

export interface AuditEntry {
  /** An operator's name, or `key:ID`, `cli:USER`, `client:ADDRESS`, `service:JOB` or `local:anonymous`. No operator's name has a colon. */
  actor: string;
  action: string;
  agent?: string | null;
  subject?: string | null;
  details?: object;
}

export interface AuditRecord extends Required<AuditEntry> {
  id: number;
  at: string;
}

interface AuditFilter {
  /** Its entries, and those of no one agent. */
  agent?: string;
  /** Leaves out the latter, which a key that is bound to the agent may not see. */
  isConfined?: boolean;
  action?: string;
  before?: number;
  limit: number;
}

/** Entries are written in the same commit as what they describe, and can be neither changed nor removed. */
export interface AuditStore {
  add(entry: AuditEntry): Promise<void>;
  /** Newest first. */
  list(filter: AuditFilter): Promise<AuditRecord[]>;
}

/** A change to the operators that no operator allowed. It cannot be prevented, so it is made loud. */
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
