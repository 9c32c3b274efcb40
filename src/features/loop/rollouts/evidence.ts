// Turns a worker's report into a run, unless it comes from another execution than the one that was asked for.

import type { Report, RolloutOrder, Run } from "../../../api/rollouts.ts";
import type { Trajectory } from "../../../api/turns.ts";
import { providerOf } from "../../../model/release.ts";
import { findTurn } from "../../../storage/traces/turns.ts";
import type { RolloutStores } from "./stores.ts";

export interface Evidence {
  report: Report;
  turn?: Trajectory;
}

/** Production turns go by the same agent's name, and are never a rollout's evidence. */
export async function recordedTurn(
  stores: RolloutStores,
  agent: string,
  runId: string,
): Promise<Trajectory | undefined> {
  const { items } = await stores.turns.list({ agent, run_id: runId, kind: "rollout" }, { limit: 1 });
  return items[0] && (await findTurn(stores, items[0].id, agent))?.trajectory;
}

const differs = (seen: string | null | undefined, wanted: string): boolean =>
  typeof seen === "string" && seen.toLowerCase() !== wanted.toLowerCase();

function otherArm({ prompt, model, digest }: RolloutOrder, { report, turn }: Evidence): string | undefined {
  // Excluding an agent that crashed before its first model call would hide the crash.
  const failedUnprompted = report.outcome === "failed" && !turn?.prompt_hash && !turn?.release_digest;
  if (turn && !failedUnprompted && turn.release_digest !== (prompt && digest))
    return turn.release_digest ? "it ran with another prompt" : "it ran without the requested prompt";
  if (!model) return undefined;
  const ran = turn?.model ?? report.model;
  if (differs(ran, model.name)) return `it ran on ${ran}, not on ${model.name}`;
  if ("provider" in model && differs(turn?.provider, providerOf(model)))
    return `it ran on the provider ${turn?.provider}, not on ${model.provider}`;
  return undefined;
}

function changeFrom(first: string[], now: string[]): string {
  const list = (word: string, names: string[], others: string[]): string[] =>
    names.filter((name) => !others.includes(name)).map((name) => `${word} ${name}`);
  return [...list("with", now, first), ...list("without", first, now)].slice(0, 10).join(", ");
}

/** Says how the execution differed from the order or, in what the order leaves open, from the campaign's first run. */
export async function mismatchOf(
  { rollouts }: RolloutStores,
  campaignId: string,
  order: RolloutOrder,
  evidence: Evidence,
): Promise<string | undefined> {
  const mismatch = otherArm(order, evidence);
  if (mismatch) return mismatch;
  const { report, turn } = evidence;
  const ownModel = order.model ? null : (turn?.model ?? report.model);
  const aspects = { "tool catalogue": turn?.tools ?? report.tools, model: ownModel ? [ownModel] : null };
  for (const [aspect, names] of Object.entries(aspects)) {
    const change = names && changeFrom(await rollouts.firstSeen(campaignId, aspect, names), names);
    if (change) return `its ${aspect} differs from that of the campaign's other runs: ${change}`;
  }
  return undefined;
}

export function runFrom({ report, turn }: Evidence): Run {
  const calls = turn?.tool_calls.map(({ name, outcome, arguments: given, result, error }) => ({
    name,
    outcome,
    arguments: given,
    result,
    error,
  }));
  return {
    output: report.output,
    outcome: report.outcome,
    error: report.error ?? null,
    tool_calls: calls ?? report.tool_calls ?? null,
    usage: turn?.usage ?? report.usage ?? null,
    model: turn?.model ?? report.model ?? null,
    cost_usd: turn?.usage ? turn.cost_usd : undefined,
    // Null rather than absent, or the time spent in the queue would stand in for it.
    duration_ms: turn?.duration_ms ?? report.duration_ms ?? null,
    verified: report.verified ?? null,
    trajectory_id: turn?.id ?? null,
  };
}
