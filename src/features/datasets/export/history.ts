import { PREVIEW_LENGTH, type TurnSummary } from "../../../analysis/summary.ts";
import type { TurnHeadline } from "../../../api/turns.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { findTurn } from "../../../storage/traces/turns.ts";

/** An earlier turn, without its tool calls. */
export interface Exchange extends TurnHeadline {
  input: string;
  output: string;
}

const isExchange = (turn: TurnHeadline | undefined): turn is Exchange => Boolean(turn?.input && turn.output);

async function whole(stores: TrajectoryStores, turn: TurnSummary): Promise<TurnHeadline | undefined> {
  const mayBeCut = [turn.input, turn.output].some((text) => text && text.length >= PREVIEW_LENGTH - 1);
  if (!mayBeCut) return turn;
  const found = (await findTurn(stores, turn.id, turn.agent))?.trajectory;
  return found && { ...turn, input: found.input, output: found.output };
}

/** What was said before a turn, oldest first. "Yes, do it" teaches nothing without it. */
export async function historyOf(stores: TrajectoryStores, turn: TurnHeadline, limit: number): Promise<Exchange[]> {
  const { agent, conversation_id, kind } = turn;
  if (conversation_id === null || limit === 0) return [];
  const { items } = await stores.turns.list({ agent, conversation_id, kind, to: new Date(turn.started_at) }, { limit });
  const history: Exchange[] = [];
  for (const summary of items.toReversed()) {
    const earlier = await whole(stores, summary);
    if (isExchange(earlier)) history.push(earlier);
  }
  return history;
}
