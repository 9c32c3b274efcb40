// What a reviewer is shown.
import type { ChatTurn } from "../../api/conversations.ts";
import type { Assignment, ClaimInput } from "../../api/review.ts";
import { requireVisible } from "../../model/caller.ts";
import { chatTurn } from "../conversations/index.ts";
import { readSteps } from "../turns/index.ts";
import type { Seat } from "./leases.ts";
import type { ReviewNeeds } from "./stores.ts";

const EARLIER_TURNS = 10;
const HEAD_ONLY = { limit: 1, fold: "never", order: "oldest", turn: true } as const;

type Shown = Pick<Assignment, "turn" | "system_prompt" | "earlier" | "has_more_earlier" | "label">;
const NOTHING: Shown = { turn: null, system_prompt: null, earlier: [], has_more_earlier: false, label: null };

/** Each of these can tell what the judge said, and a label that follows the judge says nothing about it. */
const blinded = (turn: ChatTurn): ChatTurn => ({
  ...turn,
  reward: null,
  reward_source: null,
  feedback: [],
  findings: [],
});

async function show(stores: ReviewNeeds, id: string, agent: string): Promise<Shown | undefined> {
  const turn = await chatTurn(stores, id, agent);
  if (!turn) return undefined;
  const system_prompt = (await readSteps(stores, id, agent, HEAD_ONLY))?.turn?.system_prompt ?? null;
  const { conversation_id, started_at } = turn;
  const filter = conversation_id && { agent, conversation_id, rollouts: false, to: new Date(started_at) };
  const before = filter ? await stores.turns.list(filter, { limit: EARLIER_TURNS }) : undefined;
  const earlier: ChatTurn[] = [];
  for (const summary of before?.items ?? []) {
    const one = await chatTurn(stores, summary.id, agent);
    if (one) earlier.unshift(blinded(one));
  }
  return {
    // The id that the queue knows, even if late spans gave the turn another.
    turn: blinded({ ...turn, id }),
    system_prompt,
    earlier,
    has_more_earlier: Boolean(before?.next_cursor),
    label: (await stores.reviewLabels.get(id)) ?? null,
  };
}

export async function assign(stores: ReviewNeeds, seat: Seat, wanted: ClaimInput): Promise<Assignment> {
  const { item, ...place } = await stores.reviewLabels.claim(seat, wanted);
  const shown = item ? await show(stores, item.turn_id, item.agent) : NOTHING;
  if (shown)
    return {
      queue: requireVisible(await stores.reviewQueues.get(seat.queueId), null, "review queue"),
      ...shown,
      ...place,
    };
  // Its trace no longer reads as this turn, which would otherwise block the queue for good.
  if (item) await stores.reviewQueues.dropTurn(item.turn_id);
  return assign(stores, seat, {});
}
