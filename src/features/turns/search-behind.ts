import type { Caller } from "../../model/caller.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";

/** Ask before searching, so that 0 is true of the answer. A bound key learns nothing of other agents' traffic but that. */
export async function searchBehind(
  { traces, rules }: TrajectoryStores,
  words: string | undefined,
  { agent }: Caller,
): Promise<number | undefined> {
  if (!words) return undefined;
  const count = await traces.countUnsearched((await rules.current()).generation);
  return agent === null ? count : Math.min(count, 1);
}
