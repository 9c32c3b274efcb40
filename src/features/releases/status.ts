import { countCalls } from "../../analysis/call-summary.ts";
import { DERIVATION_VERSION } from "../../analysis/derive.ts";
import { ofMetric, outcomeCounts } from "../../analysis/statistics.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import type { ReleaseView } from "../../api/releases.ts";
import type { AgentStatus, Outcomes, ServiceStatus } from "../../api/status.ts";
import { RECOVERY_ACTION, recoveryWarnings } from "../../model/audit.ts";
import { type Caller, maySee } from "../../model/caller.ts";
import { MEASURES } from "../../model/usage.ts";
import { rollbackAdvice } from "./advice.ts";
import type { ReleaseStores } from "./store.ts";
import { listReleases } from "./view.ts";

const COMPARED_TURNS = 500;
const RECENT_TURNS = 50;

function outcomesOf(turns: TurnSummary[]): Outcomes {
  const outcomes = { turns: { ok: 0, failed: 0, unknown: 0 }, tool_calls: { ok: 0, failed: 0, unknown: 0 } };
  for (const turn of turns) {
    outcomes.turns[turn.outcome]++;
    countCalls(turn.calls, outcomes.tool_calls);
  }
  return outcomes;
}

async function activationOf(
  { turns, lessonSets }: ReleaseStores,
  { id, agent, prompt, model, lessons_digest }: ReleaseView,
  at: string,
): Promise<AgentStatus["activation"]> {
  const newest = async (range: { from?: Date; to?: Date }): Promise<TurnSummary[]> =>
    (await turns.list({ agent, kind: "user", ...range }, { limit: COMPARED_TURNS })).items;
  const [before, since] = await Promise.all([newest({ to: new Date(at) }), newest({ from: new Date(at) })]);
  // Lessons alone leave no mark in a turn's spans, so its recall is the proof.
  const recalled =
    prompt || model || !lessons_digest ? undefined : await lessonSets.recalledIn(since.map((turn) => turn.id));
  const ranActive = (turn: TurnSummary): boolean => recalled?.has(turn.id) ?? turn.release_id === id;
  const later = since.filter(ranActive);
  // A host with several agents applies the release to one, and the others' traffic is no comparison.
  const released = new Set(later.map((turn) => turn.harness_agent));
  const isComparable = (turn: TurnSummary): boolean => released.size === 0 || released.has(turn.harness_agent);
  const earlier = before.filter((turn) => isComparable(turn) && !ranActive(turn));
  const recent = since.filter(isComparable).slice(0, RECENT_TURNS);
  return {
    at,
    recent_turns: recent.length,
    on_active: recent.filter(ranActive).length,
    before: outcomesOf(earlier),
    after: outcomesOf(later),
    rollback_advice: rollbackAdvice(id, earlier, later),
  };
}

export async function agentStatus(stores: ReleaseStores, agent: string): Promise<AgentStatus> {
  const [tallies, newest, pointer, releases] = await Promise.all([
    stores.stats.totals(["turn", "tool"], { agent }),
    stores.turns.list({ agent }, { limit: RECENT_TURNS }),
    stores.releases.pointer(agent),
    listReleases(stores, agent),
  ]);
  const ends = newest.items.map((turn) => Date.parse(turn.started_at) + turn.duration_ms);
  const active = releases.find(({ id }) => id === pointer.release_id) ?? null;
  return {
    agent,
    last_span_at: ends.length > 0 ? new Date(Math.max(...ends)).toISOString() : null,
    last_fetch_at: pointer.last_fetch_at,
    turns: outcomeCounts(ofMetric(tallies, "turn")),
    tool_calls: outcomeCounts(ofMetric(tallies, "tool")),
    generation: pointer.generation,
    active,
    previous: releases.find(({ id }) => id === active?.replaced_id) ?? null,
    candidates: releases.filter(({ status }) => status === "candidate"),
    activation: active && pointer.moved_at ? await activationOf(stores, active, pointer.moved_at) : null,
  };
}

export async function knownAgents({ stats, releases }: ReleaseStores): Promise<string[]> {
  return [...new Set((await Promise.all([stats.agents(), releases.agents()])).flat())].sort();
}

export async function serviceStatus(stores: ReleaseStores, caller: Caller): Promise<ServiceStatus> {
  const visible = (await knownAgents(stores)).filter((agent) => maySee(caller.agent, agent));
  const agents = await Promise.all(visible.map((agent) => agentStatus(stores, agent)));
  // The rest concerns every agent, which a key that is bound to one may not learn of.
  if (caller.agent !== null)
    return { last_span_at: agents[0]?.last_span_at ?? null, outdated_traces: 0, agents, warnings: [] };
  return {
    last_span_at: (await stores.traces.lastArrival())?.toISOString() ?? null,
    outdated_traces: await stores.traces.countOutdated(DERIVATION_VERSION),
    agents,
    warnings: [
      ...recoveryWarnings(await stores.audit.list({ action: RECOVERY_ACTION, limit: 10 })),
      ...(await stores.usage.reached(MEASURES)).map(({ message }) => message),
    ],
  };
}
