import type { AuditEntry } from "./audit.ts";

/** Small named values that operators set. */
export interface SettingsStore {
  get<T>(name: string): Promise<T | undefined>;
  set(name: string, value: unknown, audit?: AuditEntry): Promise<void>;
}
