import { agentFor, type Caller, maySee, refuseBound } from "../../access/gate.ts";
import { Refusal } from "../../domain/errors.ts";
import { DERIVATION_VERSION } from "../../trajectories/derive.ts";
import { previewRule } from "../../trajectories/rule-preview.ts";
import { RuleDefinition } from "../../trajectories/rules.ts";
import type { App, Context } from "../context.ts";
import { IdParams } from "./fields.ts";

export interface RebuildProgress {
  /** Traces whose turns an earlier version or earlier rules gave. */
  outdated_traces: number;
  /** Those, and the traces that have new spans. */
  remaining_traces: number;
}

const confined = (caller: Caller, rule: RuleDefinition): RuleDefinition => ({
  ...rule,
  agent: agentFor(caller, rule.agent ?? undefined) ?? null,
});

export function ruleRoutes(app: App, { store }: Context): void {
  const tags = ["rules"];
  const [read, manage] = [{ access: "read" }, { access: "manage" }] as const;
  const progress = async (): Promise<RebuildProgress> => ({
    outdated_traces: await store.traces.countOutdated(DERIVATION_VERSION),
    remaining_traces: await store.traces.countStale((await store.rules.current()).generation),
  });

  app.get(
    "/v1/rules",
    { config: read, schema: { tags, summary: "Outcome rules, oldest first" } },
    async ({ caller }) => {
      const { rules } = await store.rules.current();
      return { items: rules.filter(({ agent }) => agent === null || maySee(caller.agent, agent)) };
    },
  );

  const adding = { tags, summary: "Add an outcome rule; stored turns follow in the background", body: RuleDefinition };
  app.post("/v1/rules", { config: manage, schema: adding }, async ({ caller, body }, reply) =>
    reply.code(201).send(await store.rules.add(confined(caller, body), caller.name)),
  );

  const previewing = { tags, summary: "What a rule would change in recent turns", body: RuleDefinition };
  app.post("/v1/rules/preview", { config: read, schema: previewing }, ({ caller, body }) =>
    previewRule(store, confined(caller, body)),
  );

  app.delete(
    "/v1/rules/:id",
    { config: manage, schema: { tags, summary: "Remove a rule", params: IdParams } },
    async ({ caller, params }, reply) => {
      const rule = (await store.rules.current()).rules.find(({ id }) => id === params.id);
      if (!rule) throw new Refusal("not_found", "there is no such rule");
      if (rule.agent === null) refuseBound(caller);
      else agentFor(caller, rule.agent);
      await store.rules.remove(rule.id, caller.name);
      return reply.code(204).send();
    },
  );

  app.post(
    "/v1/rebuild",
    { config: manage, schema: { tags, summary: "Derive every stored turn again" } },
    async ({ caller }, reply) => {
      refuseBound(caller);
      await store.rules.invalidate();
      return reply.code(202).send(await progress());
    },
  );

  app.get(
    "/v1/rebuild",
    { config: read, schema: { tags, summary: "How many traces still wait to be derived" } },
    ({ caller }) => {
      refuseBound(caller);
      return progress();
    },
  );
}
