import type { TurnSummary } from "../../analysis/summary.ts";
import { type OutcomeCounts, ofMetric, outcomeCounts } from "../statistics/index.ts";
import { rollbackAdvice } from "./advice.ts";
import type { ReleaseStores } from "./stores.ts";
import { listReleases, type ReleaseView } from "./view.ts";

const COMPARED_TURNS = 500;
const RECENT_TURNS = 50;

export interface Outcomes {
  turns: OutcomeCounts;
  tool_calls: OutcomeCounts;
}

export interface AgentStatus extends Outcomes {
  agent: string;
  last_span_at: string | null;
  last_fetch_at: string | null;
  generation: number;
  active: ReleaseView | null;
  previous: ReleaseView | null;
  candidates: ReleaseView[];
  /** How the active release is doing, over user turns only. Null without one. */
  activation: {
    at: string;
    /** Of the newest turns since then, how many ran the whole release. */
    recent_turns: number;
    on_active: number;
    before: Outcomes;
    after: Outcomes;
    /** Set when outcomes have clearly fallen. */
    rollback_advice: string | null;
  } | null;
}

function outcomesOf(turns: TurnSummary[]): Outcomes {
  const outcomes = { turns: { ok: 0, failed: 0, unknown: 0 }, tool_calls: { ok: 0, failed: 0, unknown: 0 } };
  for (const turn of turns) {
    outcomes.turns[turn.outcome]++;
    for (const [, outcome] of turn.calls) outcomes.tool_calls[outcome]++;
  }
  return outcomes;
}

async function activationOf(
  { turns, recalls }: ReleaseStores,
  { id, agent, prompt, model, lessons_digest }: ReleaseView,
  at: string,
): Promise<AgentStatus["activation"]> {
  const newest = async (range: { from?: Date; to?: Date }): Promise<TurnSummary[]> =>
    (await turns.list({ agent, kind: "user", ...range }, { limit: COMPARED_TURNS })).items;
  const [before, since] = await Promise.all([newest({ to: new Date(at) }), newest({ from: new Date(at) })]);
  // Lessons alone leave no mark in a turn's spans, so its recall is the proof.
  const recalled = prompt || model || !lessons_digest ? undefined : await recalls.madeIn(since.map((turn) => turn.id));
  const ranActive = (turn: TurnSummary): boolean => recalled?.has(turn.id) ?? turn.release_id === id;
  const [earlier, later] = [before.filter((turn) => !ranActive(turn)), since.filter(ranActive)];
  const recent = since.slice(0, RECENT_TURNS);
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
