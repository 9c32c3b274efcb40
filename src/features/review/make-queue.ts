import type { TurnSummary } from "../../analysis/summary.ts";
import type { QueueInput } from "../../api/review.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { Refusal } from "../../lib/errors.ts";
import { truncate } from "../../lib/text.ts";
import { hashOf } from "../../model/hash.ts";
import type { ReviewNeeds } from "./stores.ts";

const PAGE = 500;
const MAX_SCANNED = 10_000;
const MAX_NAME_LENGTH = 100;
/** The values of other filters may tell who a user is or what they said, and a name would outlast their erasure. */
const SHOWN_IN_NAME = ["finding", "outcome", "tool", "tool_outcome", "kind", "model", "environment", "reward"];

function nameOf({ agent, rollouts, ...filter }: TurnFilter): string {
  const parts = Object.entries(filter).flatMap(([field, value]) => {
    const words = field === "q" ? "search" : field.replace(/_id$/, "").replaceAll("_", " ");
    if (value === undefined || field === "from" || field === "to") return [];
    return SHOWN_IN_NAME.includes(field) ? `${words} ${value}` : words;
  });
  return parts.length > 0 ? truncate(`Turns by ${parts.join(", ")}`, MAX_NAME_LENGTH) : "Newest turns";
}

/** A running turn has no answer to judge, and a rollout is the run of a task. */
async function chooseTurns(stores: ReviewNeeds, filter: TurnFilter, size: number): Promise<TurnSummary[]> {
  const chosen = new Map<string, TurnSummary>();
  let cursor: string | undefined;
  for (let scanned = 0; scanned < MAX_SCANNED && chosen.size < size; scanned += PAGE) {
    const { items, next_cursor } = await stores.turns.list([filter, { rollouts: false }], { limit: PAGE, cursor });
    const labelled = await stores.reviewLabels.labelledAmong(items.map(({ id }) => id));
    for (const turn of items) if (turn.complete && !labelled.has(turn.id)) chosen.set(turn.id, turn);
    if (next_cursor === null) break;
    cursor = next_cursor;
  }
  return [...chosen.values()].slice(0, size);
}

export async function makeQueue(
  stores: ReviewNeeds,
  filter: TurnFilter,
  { name = nameOf(filter), size }: QueueInput,
  actor: string,
): Promise<{ id: string; isNew: boolean }> {
  const turns = await chooseTurns(stores, filter, size);
  if (turns.length === 0)
    throw new Refusal(
      "conflict",
      "there is nothing to review: no finished turn without a label matches, rollouts aside",
    );
  const agents = [...new Set(turns.map(({ agent }) => agent))];
  // By its turns, so that a repeated request, or a colleague's, leads to the same queue.
  const id = `rq_${hashOf(turns.map((turn) => turn.id)).slice(0, 16)}`;
  const agent = agents.length === 1 ? (agents[0] ?? null) : null;
  return { id, isNew: await stores.reviewQueues.add({ id, name, agent, created_by: actor, turns }) };
}
