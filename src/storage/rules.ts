import type { Selectable } from "kysely";
import { MAX_RULES } from "../analysis/rules.ts";
import type { Rule } from "../api/rules.ts";
import { Refusal } from "../lib/errors.ts";
import { newId } from "../lib/ids.ts";
import { isoOf } from "../lib/time.ts";
import { readActivations } from "./activations.ts";
import { writeAudit } from "./audit.ts";
import { readPolicies } from "./content-policies.ts";
import { type Db, type Engine, upsert } from "./engine.ts";
import type { RuleSet, RuleStore } from "./span-store.ts";
import { advance, readState } from "./state.ts";
import type { Tables } from "./tables.ts";

const ruleOf = ({ id, definition, created_at }: Omit<Selectable<Tables["rules"]>, "key">): Rule => ({
  id,
  ...JSON.parse(definition),
  created_at: isoOf(created_at),
});

const PRICES = "prices";

const storedPrices = async (db: Db): Promise<string> =>
  (await db.selectFrom("settings").select("value").where("name", "=", PRICES).executeTakeFirst())?.value ?? "[]";

export function ruleStore(engine: Engine): RuleStore {
  const { reader, writer } = engine;
  let held: { version: string; ruleSet: RuleSet } | undefined;

  return {
    async current() {
      // The numbers are read first: with newer rules under an older number, turns are only derived once more.
      const { generation, activations, content_policies } = await readState(reader);
      const version = `${generation}.${activations}.${content_policies}`;
      if (held?.version === version) return held.ruleSet;
      const rows = await reader.selectFrom("rules").selectAll().orderBy("key").execute();
      const ruleSet = {
        generation,
        rules: rows.map(ruleOf),
        activations: await readActivations(reader),
        prices: JSON.parse(await storedPrices(reader)),
        policies: await readPolicies(reader),
      };
      held = { version, ruleSet };
      return ruleSet;
    },

    add: (rule, actor) =>
      engine.exclusively("rules", async (tx) => {
        const definition = JSON.stringify(rule);
        const rows = await tx.selectFrom("rules").selectAll().execute();
        const same = rows.find((row) => row.definition === definition);
        if (same) return ruleOf(same);
        if (rows.length >= MAX_RULES)
          throw new Refusal("conflict", `there are ${MAX_RULES} rules already; use patterns or remove some`);
        const row = { id: newId("rule"), definition, created_at: Date.now() };
        await tx.insertInto("rules").values(row).execute();
        await writeAudit(tx, { actor, action: "rule.add", agent: rule.agent, subject: row.id, details: rule });
        await advance(tx, "generation");
        return ruleOf(row);
      }),

    remove: (id, actor) =>
      writer.transaction().execute(async (tx) => {
        const removed = await tx.deleteFrom("rules").where("id", "=", id).returningAll().executeTakeFirst();
        if (!removed) return false;
        const rule = ruleOf(removed);
        await writeAudit(tx, { actor, action: "rule.remove", agent: rule.agent, subject: id, details: rule });
        await advance(tx, "generation");
        return true;
      }),

    setPrices: (prices, actor) =>
      engine.exclusively("rules", async (tx) => {
        const value = JSON.stringify(prices);
        if (value === (await storedPrices(tx))) return;
        await upsert(tx, "settings", ["name"], [{ name: PRICES, value }]);
        await writeAudit(tx, { actor, action: "prices.set", details: { prices } });
        await advance(tx, "generation");
      }),

    invalidate: () => advance(writer, "generation"),

    async adoptDerivation(version) {
      if ((await readState(reader)).derivation_version >= version) return;
      await writer.transaction().execute(async (tx) => {
        await tx.updateTable("state").set({ value: version }).where("name", "=", "derivation_version").execute();
        await advance(tx, "generation");
        const { generation } = await readState(tx);
        await tx.updateTable("state").set({ value: generation }).where("name", "=", "adopted_generation").execute();
      });
    },
  };
}
