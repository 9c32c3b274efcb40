import { Refusal } from "../lib/errors.ts";
import {
  BY_DEFAULT,
  type ContentPolicy,
  MAX_POLICIES,
  MAX_SERVICES,
  type PolicyStore,
} from "../model/content-policy.ts";
import { writeAudit } from "./audit.ts";
import { type Db, type Engine, upsert } from "./engine.ts";
import { advance } from "./state.ts";
import { outlineStore } from "./traces/outlines.ts";

export async function readPolicies(db: Db): Promise<ContentPolicy[]> {
  const rows = await db.selectFrom("content_policies").selectAll().orderBy("agent").execute();
  return rows.map(({ agent, settings }) => ({ ...BY_DEFAULT, agent, ...JSON.parse(settings) }));
}

async function writePolicy(tx: Db, { agent, ...given }: ContentPolicy, seen: string[]): Promise<ContentPolicy> {
  const policy = { ...given, services: [...new Set([...given.services, ...seen])].slice(0, MAX_SERVICES) };
  await upsert(tx, "content_policies", ["agent"], [{ agent, settings: JSON.stringify(policy) }]);
  await advance(tx, "content_policies");
  return { agent, ...policy };
}

export function policyStore(engine: Engine): PolicyStore {
  const { reader } = engine;
  const change = <T>(run: (tx: Db) => Promise<T>): Promise<T> => engine.exclusively("content_policies", run);
  return {
    list: () => readPolicies(reader),

    async set(policy, actor) {
      const { agent, content, mask_secrets, mask_personal, mask_patterns } = policy;
      const seen = await outlineStore(engine).services(agent, MAX_SERVICES);
      return change(async (tx) => {
        if ((await readPolicies(tx)).filter((other) => other.agent !== agent).length >= MAX_POLICIES) {
          throw new Refusal("conflict", `there are ${MAX_POLICIES} content policies already; set one for every agent`);
        }
        // A pattern can spell out what it hides, and the log can never be changed.
        const details = { content, mask_secrets, mask_personal, patterns: mask_patterns.length };
        await writeAudit(tx, { actor, action: "content.set", agent, details });
        return writePolicy(tx, policy, seen);
      });
    },

    remove: (agent, actor) =>
      change(async (tx) => {
        const removed = await tx.deleteFrom("content_policies").where("agent", "=", agent).returning("agent").execute();
        if (removed.length === 0) return false;
        await writeAudit(tx, { actor, action: "content.remove", agent });
        await advance(tx, "content_policies");
        return true;
      }),

    addServices: (agent, services) =>
      change(async (tx) => {
        const policy = (await readPolicies(tx)).find((other) => other.agent === agent);
        if (policy) await writePolicy(tx, policy, services);
      }),
  };
}
