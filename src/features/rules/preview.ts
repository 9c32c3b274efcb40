import { deriveTurns } from "../../analysis/derive.ts";
import type { RuleDefinition, RulePreview } from "../../api/rules.ts";
import type { Outcome } from "../../model/outcome.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";

const SAMPLE_TURNS = 200;
const MAX_EXAMPLES = 5;

/** What a rule would change in the newest turns that it could apply to. Nothing is stored. */
export async function previewRule(stores: TrajectoryStores, rule: RuleDefinition): Promise<RulePreview> {
  const filter = { agent: rule.agent ?? undefined, tool: rule.tool.includes("*") ? undefined : rule.tool };
  const [{ items }, { rules }] = await Promise.all([
    stores.turns.list(filter, { limit: SAMPLE_TURNS }),
    stores.rules.current(),
  ]);
  const sampled = new Set(items.map(({ id }) => id));
  const changed: { from: Outcome; to: Outcome; id: string }[] = [];
  for (const traceId of new Set(items.map(({ trace_id }) => trace_id))) {
    const deliveries = (await stores.traces.read([traceId])).get(traceId) ?? [];
    const after = deriveTurns(deliveries, [...rules, rule]);
    for (const [turn, { trajectory }] of deriveTurns(deliveries, rules).entries()) {
      if (!sampled.has(trajectory.id)) continue;
      for (const [call, { outcome: from }] of trajectory.tool_calls.entries()) {
        const to = after[turn]?.trajectory.tool_calls[call]?.outcome ?? from;
        if (to !== from) changed.push({ from, to, id: trajectory.id });
      }
    }
  }
  const changes = [...Map.groupBy(changed, ({ from, to }) => `${from} ${to}`).values()].map((group) => {
    const { from, to } = group[0] as (typeof changed)[number];
    return { from, to, calls: group.length, examples: [...new Set(group.map(({ id }) => id))].slice(0, MAX_EXAMPLES) };
  });
  return { turns: items.length, changes };
}
