import { judgingOf } from "../../analysis/derive.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { run } from "./threads.ts";

const MAX_TURNS = 100;
/** More than fit in the backlog. */
const MAX_WAITING = 500_000;

/** The ended turns of a run or a trace, even while the index is behind. Until one is listed, that takes deriving. */
export async function endedTurns(
  { traces, turns, rules }: TrajectoryStores,
  filter: { run_id: string; trace_id?: undefined } | { trace_id: string },
): Promise<TurnSummary[]> {
  const { generation, ...ruleSet } = await rules.current();
  // First, so that a trace which is indexed meanwhile is found in one place or the other.
  const waiting =
    filter.trace_id === undefined
      ? await traces.stale("arrived", { generation, limit: MAX_WAITING, except: [], urgency: "all" })
      : [{ traceId: filter.trace_id }];
  const listed = (await turns.list(filter, { limit: MAX_TURNS })).items.filter(({ complete }) => complete);
  if (listed.length > 0) return listed;
  const packed = await traces.readPacked(waiting.map(({ traceId }) => ({ traceId })));
  const derived = await run("derive", packed, judgingOf(ruleSet), "without text");
  return [...derived.values()]
    .flatMap((trace) => trace.turns)
    .filter(({ complete, run_id }) => complete && (filter.trace_id !== undefined || run_id === filter.run_id));
}
