// What a turn and each of its sub-agents add up to.
import { type Totals, type Trajectory, Usage } from "../api/turns.ts";
import { OUTCOMES } from "../model/outcome.ts";

const USAGE_FIELDS = Usage.keyof().options;

function sumOf(a: Usage | null, b: Usage | null): Usage | null {
  if (!a || !b) return a ?? b;
  const sum = { ...a };
  for (const field of USAGE_FIELDS) if (b[field] !== null) sum[field] = (sum[field] ?? 0) + b[field];
  return sum;
}

const nothingIn = (duration_ms: number | null): Totals => ({
  model_calls: 0,
  tool_calls: { ok: 0, failed: 0, unknown: 0 },
  sub_agents: 0,
  usage: null,
  duration_ms,
});

export function totalsOf(trajectory: Trajectory): { ofTurn: Totals; ofSubAgents: Map<string | null, Totals> } {
  const ofTurn = nothingIn(trajectory.duration_ms);
  const ofSubAgents = new Map(trajectory.sub_agents.map((agent) => [agent.span_id, nothingIn(agent.duration_ms)]));
  const of = (spanId: string | null): Totals => ofSubAgents.get(spanId) ?? ofTurn;
  for (const { sub_agent, outcome } of trajectory.tool_calls) of(sub_agent).tool_calls[outcome]++;
  for (const { sub_agent, usage } of trajectory.model_calls) {
    const totals = of(sub_agent);
    totals.model_calls++;
    totals.usage = sumOf(totals.usage, usage);
  }

  // Start order will not do, as clocks differ. Nor will recursion, as sub-agents can nest deeper than the stack.
  const startedBy = Map.groupBy(trajectory.sub_agents, ({ sub_agent }) => sub_agent);
  const parentsFirst = new Set(startedBy.get(null));
  for (const { span_id } of parentsFirst) for (const inner of startedBy.get(span_id) ?? []) parentsFirst.add(inner);
  for (const { span_id, sub_agent } of [...parentsFirst].reverse()) {
    const [inner, outer] = [of(span_id), of(sub_agent)];
    outer.model_calls += inner.model_calls;
    for (const outcome of OUTCOMES) outer.tool_calls[outcome] += inner.tool_calls[outcome];
    outer.sub_agents += inner.sub_agents + 1;
    outer.usage = sumOf(outer.usage, inner.usage);
  }
  // The turn's own figure also has the tokens that only an agent's span states.
  return { ofTurn: { ...ofTurn, usage: trajectory.usage }, ofSubAgents };
}
