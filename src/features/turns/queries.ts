import type { TurnSummary } from "../../analysis/summary.ts";
import type { OutcomeCounts, TurnFilter } from "../../api/turns.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";

export interface TurnListItem extends Omit<TurnSummary, "calls"> {
  tool_outcomes: OutcomeCounts;
}

export async function listTurns(
  { turns }: TrajectoryStores,
  filter: TurnFilter,
  page: { limit: number; cursor?: string },
): Promise<{ items: TurnListItem[]; next_cursor: string | null }> {
  const { items, next_cursor } = await turns.list(filter, page);
  const listed = items.map(({ calls, ...summary }) => {
    const tool_outcomes = { ok: 0, failed: 0, unknown: 0 };
    for (const [, outcome] of calls) tool_outcomes[outcome]++;
    return { ...summary, tool_outcomes };
  });
  return { items: listed, next_cursor };
}

export { findTurn } from "../../storage/traces/turns.ts"; // TEMP
