import type { AuditEntry } from "../model/audit.ts";
import { writeAudit } from "../storage/audit.ts";
import { type Db, type Engine, upsert } from "../storage/engine.ts";

export interface SettingChange<Value> {
  value: Value;
  audit?: AuditEntry;
}

/** Reads a setting and writes what `change` makes of it, while no other process can. Undefined leaves it as it is. */
export function changeSetting<Value, Change extends SettingChange<Value>>(
  engine: Engine,
  name: string,
  change: (value: Value | undefined) => Change | undefined,
  inCommit?: (tx: Db, made: Change) => Promise<void>,
): Promise<Change | undefined> {
  return engine.exclusively(`setting:${name}`, async (tx) => {
    const row = await tx.selectFrom("settings").select("value").where("name", "=", name).executeTakeFirst();
    const made = change(row && JSON.parse(row.value));
    if (!made) return undefined;
    await upsert(tx, "settings", ["name"], [{ name, value: JSON.stringify(made.value) }]);
    if (made.audit) await writeAudit(tx, made.audit);
    await inCommit?.(tx, made);
    return made;
  });
}
