import { isoOf } from "../lib/time.ts";
import type { AuditEntry, AuditStore } from "../model/audit.ts";
import { maskSecrets } from "../model/secrets.ts";
import type { Db, Engine } from "./engine.ts";

/** The log can never be changed, so secrets are masked whatever the policies say. */
export async function writeAudit(db: Db, { details = {}, ...entry }: AuditEntry): Promise<void> {
  await db
    .insertInto("audit")
    .values({ ...entry, at: Date.now(), details: maskSecrets(JSON.stringify(details)) })
    .execute();
}

export function auditStore({ reader, writer }: Engine): AuditStore {
  return {
    add: (entry) => writeAudit(writer, entry),
    async list({ agent, isConfined, action, before, limit }) {
      let query = reader.selectFrom("audit").selectAll().orderBy("key", "desc").limit(limit);
      if (agent !== undefined)
        query = query.where((eb) =>
          isConfined ? eb("agent", "=", agent) : eb("agent", "=", agent).or("agent", "is", null),
        );
      if (action !== undefined) query = query.where("action", "=", action);
      if (before !== undefined) query = query.where("key", "<", before);
      const rows = await query.execute();
      return rows.map(({ key, at, details, ...entry }) => ({
        id: key,
        at: isoOf(at),
        ...entry,
        details: JSON.parse(details),
      }));
    },
  };
}
