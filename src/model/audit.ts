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

export interface AuditFilter {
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
