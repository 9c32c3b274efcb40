import { DERIVATION_VERSION } from "../../analysis/derive.ts";
import { type RebuildProgress, type RuleDefinition, ruleApi } from "../../api/rules.ts";
import { type App, serve } from "../../api/server.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor, type Caller, maySee, refuseBound } from "../../model/caller.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Context } from "../feature.ts";
import { previewRule } from "./preview.ts";

const confined = (caller: Caller, rule: RuleDefinition): RuleDefinition => ({
  ...rule,
  agent: agentFor(caller, rule.agent ?? undefined) ?? null,
});

export function ruleRoutes(app: App, { store }: Context<TrajectoryStores>): void {
  async function progress(): Promise<RebuildProgress> {
    const { generation } = await store.rules.current();
    return {
      outdated_traces: await store.traces.countOutdated(DERIVATION_VERSION),
      remaining_traces: await store.traces.countStale(generation),
    };
  }

  serve(app, ruleApi, {
    "GET /v1/rules": async ({ caller }) => {
      const { rules } = await store.rules.current();
      return { items: rules.filter(({ agent }) => agent === null || maySee(caller.agent, agent)) };
    },
    "POST /v1/rules": ({ caller, body }) => store.rules.add(confined(caller, body), caller.name),
    "POST /v1/rules/preview": ({ caller, body }) => previewRule(store, confined(caller, body)),
    "DELETE /v1/rules/:id": async ({ caller, params }) => {
      const rule = (await store.rules.current()).rules.find(({ id }) => id === params.id);
      if (!rule) throw new Refusal("not_found", `there is no rule ${params.id}`);
      if (rule.agent === null) refuseBound(caller);
      else agentFor(caller, rule.agent);
      await store.rules.remove(rule.id, caller.name);
    },
    "POST /v1/rebuild": async ({ caller }) => {
      refuseBound(caller);
      await store.rules.invalidate();
      return progress();
    },
    "GET /v1/rebuild": ({ caller }) => {
      refuseBound(caller);
      return progress();
    },
  });
}
