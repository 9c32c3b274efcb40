// Makes tasks of the turns that one finding is about, with guards beside them.
import type { TurnSummary } from "../../analysis/summary.ts";
import type { TaskReport } from "../../api/tasks.ts";
import { DEFAULT_MINED } from "../../model/tasks.ts";
import { withRewards } from "../feedback/index.ts";
import { type MiningStores, offerOf } from "./from-turn.ts";
import { chooseOffers, conversationOf, inRounds, putOffer } from "./mine.ts";
import { Recordings } from "./recordings.ts";
import { identityOf } from "./splits.ts";
import { type Offer, type Reason, TaskSet } from "./task-set.ts";

const MAX_TURNS_READ = 1000;
/** Fewer would leave the regression gate next to nothing in the holdout. */
const MIN_GUARDS = 40;

/** A user who asks for a person is answering the turn before. */
async function turnAtFault(
  recordings: Recordings,
  turn: TurnSummary,
  finding: string,
): Promise<TurnSummary | undefined> {
  if (finding !== "asked_for_human") return turn;
  const { conversation_id, started_at } = turn;
  if (conversation_id === null) return undefined;
  return (await recordings.newest(1, { conversation_id, to: new Date(started_at) }))[0];
}

async function offerFor(stores: MiningStores, recordings: Recordings, id: string | undefined): Promise<Offer | Reason> {
  if (id === undefined) return "asked_for_person";
  const [turn] = await withRewards(stores, await recordings.whole([{ id }]));
  return turn ? offerOf(recordings, turn) : "incomplete";
}

/** `ids` are those of the tasks that stand for the finding, new or not. */
export async function tasksFromFinding(
  stores: MiningStores,
  agent: string,
  finding: string,
): Promise<{ report: TaskReport; ids: Set<string> }> {
  const recordings = new Recordings(stores, agent);
  const turns = await recordings.newest(MAX_TURNS_READ, { finding, kind: undefined, rollouts: false });
  const [offers, leftOut] = [new Map<string, Offer>(), [] as Reason[]];
  for (const turn of inRounds(turns, conversationOf)) {
    const offer =
      offers.size < DEFAULT_MINED
        ? await offerFor(stores, recordings, (await turnAtFault(recordings, turn, finding))?.id)
        : "newer_taken";
    if (typeof offer === "string") leftOut.push(offer);
    else if (offers.has(identityOf(offer))) leftOut.push("repeated");
    else offers.set(identityOf(offer), offer);
  }
  const guards = await chooseOffers(stores, recordings, { limit: Math.max(MIN_GUARDS, offers.size), guardsOnly: true });

  const ids = new Set<string>();
  const report = await TaskSet.change(stores, agent, (set) => {
    set.leftOut.push(...leftOut);
    for (const offer of offers.values()) {
      const task = putOffer(set, offer, (_, known) => known.origin.type === "mined");
      // A person may have marked it as a guard.
      if (task && !task.guard) ids.add(task.id);
    }
    for (const guard of guards.offers) if (!offers.has(identityOf(guard))) putOffer(set, guard);
  });
  return { report, ids };
}
