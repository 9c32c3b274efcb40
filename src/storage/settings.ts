import type { AuditEntry } from "../model/audit.ts";
import { writeAudit } from "./audit.ts";
import { type Engine, upsert } from "./engine.ts";

/** Small named values that operators set. */
export interface SettingsStore {
  get<T>(name: string): Promise<T | undefined>;
  set(name: string, value: unknown, audit?: AuditEntry): Promise<void>;
}

export function settingsStore({ reader, writer }: Engine): SettingsStore {
  return {
    async get(name) {
      const row = await reader.selectFrom("settings").select("value").where("name", "=", name).executeTakeFirst();
      return row && JSON.parse(row.value);
    },
    set: (name, setting, audit) =>
      writer.transaction().execute(async (tx) => {
        await upsert(tx, "settings", ["name"], [{ name, value: JSON.stringify(setting) }]);
        if (audit) await writeAudit(tx, audit);
      }),
  };
}
