// Ties each recall to its turn. Spans, rules and feedback can all change later, so each is looked at more than once.

import { countCalls } from "../../analysis/call-summary.ts";
import type { Recall } from "../../api/memory.ts";
import { DAY } from "../../lib/time.ts";
import { withRewards } from "../feedback/index.ts";
import type { MemoryStores } from "./stores.ts";

const BATCH = 200;
const LEAST_WAIT_MS = 2000;
/** After this only new feedback, or its withdrawal, brings a recall up again. */
const WATCHED_MS = 7 * DAY;

/** The wait grows with age, faster once the turn is known. */
function nextLook(age: number, isTied: boolean, now: number): number | null {
  return age > WATCHED_MS ? null : now + Math.max(LEAST_WAIT_MS, age * (isTied ? 7 : 1));
}

/** Says whether more are due. */
export async function updateRecallOutcomes(stores: MemoryStores, now: number): Promise<boolean> {
  const due = await stores.recalls.due(now, BATCH);
  if (due.length === 0) return false;
  const turns = await withRewards(
    stores,
    due.flatMap(({ turn }) => turn ?? []),
  );
  const results = new Map<string | undefined, Recall["turn"]>(
    turns.map(({ id, outcome, calls, reward }) => [
      id,
      { trajectory_id: id, outcome, reward, failed_calls: countCalls(calls).failed },
    ]),
  );
  await stores.recalls.saveOutcomes(
    due.map(({ recall, turn }) => ({
      id: recall.id,
      // A turn that has since expired keeps the result that it had.
      turn: results.get(turn?.id) ?? recall.turn,
      dueAt: nextLook(now - Date.parse(recall.at), turn?.complete === true, now),
    })),
  );
  return due.length === BATCH;
}
