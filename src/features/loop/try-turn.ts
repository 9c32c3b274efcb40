// Replays one recorded turn with another prompt or model.

import { Proposal } from "../../api/proposal.ts";
import type { Run } from "../../api/rollouts.ts";
import type { Task } from "../../api/tasks.ts";
import type { TriedTurn, TurnChange } from "../../api/try-turn.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { requireVisible } from "../../model/caller.ts";
import { maskerFor } from "../../model/masks.ts";
import { findTurn } from "../../storage/traces/turns.ts";
import { Recordings, requireOffer } from "../tasks/index.ts";
import { runCampaign } from "./campaigns/campaign.ts";
import { meteredRuns } from "./campaigns/metered.ts";
import type { CycleStores } from "./cycles/stores.ts";
import { checksOf } from "./judges/checks.ts";
import { checked, scoreOf } from "./judges/judge.ts";
import { replayDispatch } from "./replay/dispatch.ts";
import { ceilingOf, HOW_TO_SET_AGENT_MODEL, readLoopSettings } from "./settings.ts";

function sideOf(task: Task, run: Run): TriedTurn["recorded"] {
  if (run.outcome === "failed") return { run, score: task.expect ? 0 : null, feedback: run.error ?? null };
  const judgement = checked(checksOf(task, run));
  return { run, score: judgement && scoreOf(judgement), feedback: judgement?.feedback ?? null };
}

export async function tryTurn(
  stores: CycleStores,
  { id, agent: confinedTo }: { id: string; agent: string | null },
  wanted: TurnChange,
  signal: AbortSignal,
): Promise<TriedTurn> {
  const turn = requireVisible((await findTurn(stores, id, confinedTo))?.trajectory, confinedTo, "turn");
  const { agent, output, outcome, error, usage, model, duration_ms } = turn;
  const settings = await readLoopSettings(stores.settings, agent);
  const { agent_model } = settings;
  if (!agent_model) throw new Refusal("conflict", `replay needs the agent's model; ${HOW_TO_SET_AGENT_MODEL}`);
  const recordings = new Recordings(stores, agent);
  const task = { ...(await requireOffer(stores, recordings, turn.id)), id: turn.id, trajectory_id: turn.id };

  const ranWith = turn.release_id ? await stores.releases.get(turn.release_id) : undefined;
  const prompt = wanted.prompt === undefined ? (ranWith?.prompt ?? null) : wanted.prompt;
  const named = wanted.model && Proposal.shape.model.parse({ name: wanted.model, base_url: agent_model.base_url });
  const change = { prompt, model: named || ranWith?.model || null };
  const replay = replayDispatch(recordings, { ...settings, agent_model }, await maskerFor(stores, agent), stores.usage);
  const { cells } = await runCampaign({
    tasks: [task],
    arm: change,
    dispatch: meteredRuns(stores.usage, newId("try"), replay),
    ceiling: await ceilingOf(stores.rules, settings),
    // Trying again should show another of the model's answers.
    seed: Date.now(),
    signal,
  });
  const run = cells[0]?.run;
  if (!run) throw new Refusal("unavailable", cells[0]?.reason ?? "the turn was not replayed");
  const tool_calls = (await recordings.turn(turn.id))?.calls.map((call) => ({
    name: call.name,
    outcome: call.outcome,
    arguments: call.arguments,
    result: call.result,
    error: call.error,
  }));
  return {
    agent,
    change,
    recorded: sideOf(task, { output, outcome, error, tool_calls, usage, model, duration_ms, trajectory_id: turn.id }),
    replayed: sideOf(task, run),
  };
}
