import type { Chat, ChatTurn, Conversation } from "../../api/conversations.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { Refusal } from "../../lib/errors.ts";
import { truncate } from "../../lib/text.ts";
import { isoOf } from "../../lib/time.ts";
import type { GroupRequest, SliceStore } from "../../storage/traces/slices.ts";
import { countedTurns } from "../../storage/traces/source.ts";
import { cursorAfter } from "../../storage/traces/turns.ts";
import type { TurnPage } from "../../storage/warehouse.ts";
import { readSteps, type TurnNeeds } from "../turns/index.ts";

const MAX_MESSAGE_LENGTH = 20_000;
const TOOL_CALLS = { role: "tool", limit: 50, fold: "never", order: "oldest", turn: true } as const;
/** A page ends with the turn that takes it past this. */
const PAGE_LENGTH = 2_000_000;

export async function listConversations(
  slices: SliceStore,
  filter: TurnFilter,
  request: Omit<GroupRequest, "by">,
): Promise<{ items: Conversation[]; total: number }> {
  const { items, total } = await slices.described(filter, { ...request, by: "conversation_id" });
  const conversations = items.map(({ key, first_at, last_at, mean_reward, ...figures }) => ({
    id: key,
    ...figures,
    first_at: isoOf(first_at),
    last_at: isoOf(last_at),
    reward: mean_reward,
  }));
  return { items: conversations, total };
}

export async function chatTurn(stores: TurnNeeds, id: string, agent: string): Promise<ChatTurn | undefined> {
  const page = await readSteps(stores, id, agent, TOOL_CALLS);
  if (!page?.turn) return undefined;
  const { system_prompt, tool_definitions, input, output, ...turn } = page.turn;
  const cut = (text: string | null): string | null => text && truncate(text, MAX_MESSAGE_LENGTH);
  return { ...turn, input: cut(input), output: cut(output), steps: page.items, tool_call_count: page.total };
}

export async function readChat(stores: TurnNeeds, filter: TurnFilter, page: TurnPage): Promise<Chat> {
  const first = { sort: "last_at", order: "desc", limit: 2, offset: 0 } as const;
  const [conversation, another] = (await listConversations(stores.slices, filter, first)).items;
  if (!conversation) throw new Refusal("not_found", "there is no such conversation");
  if (another) throw new Refusal("invalid", "several agents use this conversation id; name one");
  const listed = await stores.turns.list(countedTurns(filter), page);
  const items: ChatTurn[] = [];
  let length = 0;
  for (const summary of listed.items) {
    const turn = await chatTurn(stores, summary.id, summary.agent);
    if (turn) items.push(turn);
    length += JSON.stringify(turn ?? "").length;
    if (length > PAGE_LENGTH && summary !== listed.items.at(-1))
      return { conversation, items, next_cursor: cursorAfter(summary) };
  }
  return { conversation, items, next_cursor: listed.next_cursor };
}
