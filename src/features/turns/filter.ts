import type { TurnFilter } from "../../api/turn-filter.ts";
import { agentFor, type Caller } from "../../model/caller.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";

/** Keeps a bound key to its own agent. It comes before searching, so that a `search_behind` of 0 is true of the answer. */
export async function filterFor(
  { traces, rules }: TrajectoryStores,
  caller: Caller,
  asked: TurnFilter,
): Promise<{ filter: TurnFilter; search_behind?: number }> {
  const filter = { ...asked, agent: agentFor(caller, asked.agent) };
  if (!asked.q) return { filter };
  const count = await traces.countUnsearched((await rules.current()).generation);
  // A bound key learns nothing of other agents' traffic but that.
  return { filter, search_behind: caller.agent === null ? count : Math.min(count, 1) };
}
