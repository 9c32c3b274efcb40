// Puts recorded turns' requests to no release, the active one and a candidate.

import type { Trajectory } from "../../analysis/trajectory.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { hashOf, seedOf } from "../../model/hash.ts";
import type { Recalled } from "../../model/memory.ts";
import { userIdOf } from "../../model/users.ts";
import { withRewards } from "../feedback/index.ts";
import type { Exclusion, RolloutStores, Run } from "../loop/index.ts";
import { armOf, rolloutDispatch } from "../loop/index.ts";
import type { StoredRelease } from "../releases/index.ts";
import { activeOf, requireRelease } from "../releases/index.ts";
import { findTurn } from "../turns/index.ts";
import { recallerFor, withLessons } from "./arms.ts";
import type { MemoryStores } from "./stores.ts";

type Stores = MemoryStores & RolloutStores;

export interface ReplayRequest {
  agent: string;
  /** By default the newest candidate, if there is one. */
  candidate?: string;
  /** By default the newest user turns. */
  trajectories?: string[];
  conversation?: string;
  limit: number;
  /** Has a rollout worker run each turn under each arm. */
  run?: boolean;
  signal?: AbortSignal;
}

export interface ReplayArm {
  arm: "none" | "active" | "candidate";
  release_id: string | null;
}

export interface ReplayedTurn extends Pick<Trajectory, "started_at" | "outcome" | "reward" | "output"> {
  trajectory_id: string;
  input: string;
  arms: (ReplayArm & Recalled & { run?: Run | Exclusion })[];
}

export interface Replay {
  agent: string;
  arms: ReplayArm[];
  items: ReplayedTurn[];
  /** Turns whose input was not recorded. */
  skipped: number;
}

async function releasesOf(
  { releases }: Stores,
  { agent, candidate }: ReplayRequest,
): Promise<[ReplayArm["arm"], StoredRelease | null][]> {
  const active = await activeOf(releases, await releases.pointer(agent));
  const other =
    candidate === undefined
      ? (await releases.list(agent)).find(({ state }) => state === "candidate")
      : await requireRelease(releases, candidate, agent);
  const arms: [ReplayArm["arm"], StoredRelease | null][] = [["none", null]];
  if (active) arms.push(["active", active]);
  if (other) arms.push(["candidate", other]);
  return arms;
}

async function turnsOf(
  stores: Stores,
  { agent, trajectories = [], conversation, limit }: ReplayRequest,
): Promise<Trajectory[]> {
  const newest = async (): Promise<string[]> =>
    (await stores.turns.list({ agent, kind: "user", conversation_id: conversation }, { limit })).items.map(
      ({ id }) => id,
    );
  const turns: Trajectory[] = [];
  for (const id of trajectories.length > 0 ? trajectories : await newest()) {
    const found = await findTurn(stores, id, agent);
    if (!found) throw new Refusal("not_found", `${agent} has no turn ${id}`);
    turns.push(found.trajectory);
  }
  return turns;
}

/** The turn's own recall knows best: only the plugin can tell a group, or an install with a single user. */
async function userOf({ recalls }: Stores, turn: Trajectory): Promise<string | null> {
  const [made] = (await recalls.list({ agent: turn.agent, trajectory_id: turn.id }, { limit: 1 })).items;
  if (made) return made.user_id;
  return turn.channel ? (userIdOf(turn.channel, turn.user_id ?? undefined) ?? null) : turn.user_id;
}

/** Changes nothing and leaves no recall. Memories are today's, and a run gets none, as a rollout has no user. */
export async function replay(stores: Stores, request: ReplayRequest): Promise<Replay> {
  const { agent, signal } = request;
  const arms = await Promise.all(
    (await releasesOf(stores, request)).map(async ([arm, release]) => ({
      label: { arm, release_id: release?.id ?? null },
      content: armOf(release ?? {}),
      recall: await recallerFor(stores, agent, release?.lessons_digest ?? null),
    })),
  );
  const turns = await withRewards(stores, await turnsOf(stores, request));
  const campaignId = newId("rpl");
  const dispatch = withLessons(stores, agent, rolloutDispatch(stores, { agent, campaignId }));

  const items: ReplayedTurn[] = [];
  try {
    for (const turn of turns) {
      const { id, input, started_at, outcome, reward, output } = turn;
      if (!input) continue;
      const user_id = await userOf(stores, turn);
      const replayed = arms.map(async ({ label, content, recall }) => {
        const cell = {
          key: hashOf([id, label]),
          task: { id, input },
          arm: content,
          repeat: 0,
          seed: seedOf(id),
          signal,
        };
        return {
          ...label,
          ...(await recall({ query: input, user_id })),
          ...(request.run && { run: await dispatch(cell) }),
        };
      });
      items.push({ trajectory_id: id, started_at, input, outcome, reward, output, arms: await Promise.all(replayed) });
    }
  } finally {
    if (request.run) await stores.rollouts.removeAll(campaignId);
  }
  return { agent, arms: arms.map(({ label }) => label), items, skipped: turns.length - items.length };
}
