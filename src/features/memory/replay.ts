// Puts recorded turns' requests to no release, the active one and a candidate.

import type { Replay, ReplayedTurn, ReplayRequest } from "../../api/replay.ts";
import type { Trajectory } from "../../api/turns.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { hashOf, seedOf } from "../../model/hash.ts";
import { userIdOf } from "../../model/users.ts";
import { findTurn } from "../../storage/traces/turns.ts";
import { withRewards } from "../feedback/index.ts";
import { armOf, meteredWorkerRuns, rolloutDispatch } from "../loop/index.ts";
import { requireRelease } from "../releases/index.ts";
import { recallerFor, withLessons } from "./candidate-recall.ts";
import { idsOf } from "./lesson.ts";
import { compare } from "./ranker/compare.ts";
import type { MemoryStores } from "./stores.ts";

async function turnsOf(stores: MemoryStores, agent: string, request: ReplayRequest): Promise<Trajectory[]> {
  const { trajectories, conversation_id, limit } = request;
  const newest = async (): Promise<string[]> =>
    idsOf((await stores.turns.list({ agent, kind: "user", conversation_id }, { limit })).items);
  const turns: Trajectory[] = [];
  for (const id of trajectories.length > 0 ? trajectories : await newest()) {
    const found = await findTurn(stores, id, agent);
    if (!found) throw new Refusal("not_found", `${agent} has no turn ${id}`);
    turns.push(found.trajectory);
  }
  return turns;
}

/** The turn's own recall knows best: only the plugin can tell a group, or an install with a single user. */
async function userOf({ recalls }: MemoryStores, turn: Trajectory): Promise<string | null> {
  const [made] = (await recalls.list({ agent: turn.agent, trajectory_id: turn.id }, { limit: 1 })).items;
  if (made) return made.user_id;
  return turn.channel ? (userIdOf(turn.channel, turn.user_id ?? undefined) ?? null) : turn.user_id;
}

/** Changes nothing and leaves no recall. Memories are today's. */
export async function replay(stores: MemoryStores, agent: string, request: ReplayRequest): Promise<Replay> {
  const { releases } = stores;
  const active = await releases.active(agent);
  const candidate =
    request.candidate === undefined
      ? (await releases.list(agent)).find(({ state }) => state === "candidate")
      : await requireRelease(releases, request.candidate, agent);
  const byArm = { none: undefined, active, candidate };
  const arms = await Promise.all(
    (["none", "active", "candidate"] as const)
      .filter((arm) => arm === "none" || byArm[arm])
      .map(async (arm) => ({
        label: { arm, release_id: byArm[arm]?.id ?? null },
        recall: await recallerFor(stores, agent, byArm[arm]?.lessons_digest ?? null),
      })),
  );
  const turns = await withRewards(stores, await turnsOf(stores, agent, request));
  const items: ReplayedTurn[] = [];
  for (const turn of turns) {
    const { id, input, started_at, outcome, reward, output } = turn;
    if (!input) continue;
    const question = { query: input, user_id: await userOf(stores, turn) };
    const recalled = await Promise.all(
      arms.map(async ({ label, recall }) => ({ ...label, ...(await recall(question)) })),
    );
    items.push({ trajectory_id: id, started_at, input, outcome, reward, output, arms: recalled });
  }
  const rankers: Replay["rankers"] = [];
  for (const { label } of arms) {
    const ranker = await stores.rankers.of(byArm[label.arm]?.lessons_digest ?? null);
    if (!ranker) continue;
    const known = rankers.find(({ comparison }) => comparison.ranker_id === ranker.id);
    rankers.push({ ...label, comparison: known?.comparison ?? (await compare(stores, ranker)) });
  }
  return { agent, arms: arms.map(({ label }) => label), items, skipped: turns.length - items.length, rankers };
}

/** Adds a worker's run to each arm of each turn. A run gets no memories, as a rollout has no user. */
export async function addRuns(stores: MemoryStores, { agent, items }: Replay, signal: AbortSignal): Promise<void> {
  const campaignId = newId("rpl");
  const onWorkers = meteredWorkerRuns(stores.usage, campaignId, rolloutDispatch(stores, { agent, campaignId }));
  const dispatch = withLessons(stores, agent, onWorkers);
  try {
    for (const { trajectory_id: id, input, arms } of items) {
      const runs = arms.map(async (side) => {
        const arm = armOf(side.release_id ? await requireRelease(stores.releases, side.release_id, agent) : {});
        const key = hashOf([id, side.arm]);
        side.run = await dispatch({ key, task: { id, input }, arm, repeat: 0, seed: seedOf(id), signal });
      });
      await Promise.all(runs);
    }
  } finally {
    await stores.rollouts.removeAll(campaignId);
  }
}
