import { type Kysely, sql } from "kysely";

/**
 * Not masking was the default, so a stored `false` shows a choice only where the audit log has the same policy masking
 * before. Every other policy now masks.
 */
export async function maskByDefault(db: Kysely<unknown>): Promise<void> {
  const changes = await sql<{ agent: string; action: string; details: string }>`select agent, action, details
    from audit where action in ('content.set', 'content.remove') order by key`.execute(db);
  const onceMasked = new Set<string>();
  for (const { agent, action, details } of changes.rows) {
    if (action === "content.remove") onceMasked.delete(agent);
    else if (JSON.parse(details).mask_secrets) onceMasked.add(agent);
  }

  const policies = await sql<{ agent: string; settings: string }>`select * from content_policies`.execute(db);
  for (const { agent, settings } of policies.rows) {
    const old = JSON.parse(settings);
    const mask_secrets = old.mask_secrets || !onceMasked.has(agent);
    const updated = JSON.stringify({ ...old, mask_secrets });
    await sql`update content_policies set settings = ${updated} where agent = ${agent}`.execute(db);
  }
}
