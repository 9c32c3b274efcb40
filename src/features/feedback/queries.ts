import type { Trajectory } from "../../analysis/trajectory.ts";
import type { TrajectoryStores, TurnFilter } from "../../storage/span-store.ts";
import { findTurn, listTurns, type TurnListItem } from "../turns/queries.ts";
import type { FeedbackStores } from "./store.ts";
import { type Reward, type Rewarded, withRewards } from "./reward.ts";

type Stores = TrajectoryStores & FeedbackStores;

/** A list leaves out the feedback itself, which can be as long as the turn. */
export async function listRewardedTurns(
  stores: Stores,
  filter: TurnFilter,
  page: { limit: number; cursor?: string },
): Promise<{ items: (TurnListItem & Reward)[]; next_cursor: string | null }> {
  const { items, next_cursor } = await listTurns(stores, filter, page);
  return { items: (await withRewards(stores, items)).map(({ feedback, ...turn }) => turn), next_cursor };
}

export async function findRewardedTurn(
  stores: Stores,
  id: string,
  agent: string | null,
): Promise<Rewarded<Trajectory> | undefined> {
  const turn = await findTurn(stores, id, agent);
  return turn && (await withRewards(stores, [turn.trajectory]))[0];
}
