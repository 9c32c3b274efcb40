import type { TurnSummary } from "../../analysis/summary.ts";
import type { Rewarded } from "../../api/feedback.ts";
import type { Fault, TaskReport } from "../../api/tasks.ts";
import { DAY } from "../../lib/time.ts";
import { MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { DEFAULT_MINED, MAX_TASKS } from "../../model/tasks.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { findTurn } from "../../storage/traces/turns.ts";
import { correctionOf, type FeedbackStores, withRewards } from "../feedback/index.ts";
import { dayGroup, identitiesOf, identityOf } from "./splits.ts";
import type { TaskStores } from "./store.ts";
import { type Offer, type Reason, TaskSet } from "./task-set.ts";

const MAX_SCANNED = 10_000;
const PAGE = 500;
const LOW_REWARD = 0.5;
/** A conversation with this many turns from before yesterday is one that does not end. */
const LASTING_TURNS = 10;

export type MiningStores = TrajectoryStores & FeedbackStores & TaskStores;
type Turn = Rewarded<TurnSummary>;

function faultsOf(turn: Turn): Fault[] {
  const found: Record<Fault, boolean> = {
    failed_turn: turn.outcome === "failed",
    failed_tool_call: turn.calls.some(([, outcome]) => outcome === "failed"),
    low_reward: (turn.reward ?? 1) < LOW_REWARD,
    corrected: correctionOf(turn.feedback) !== null,
  };
  return (Object.keys(found) as Fault[]).filter((fault) => found[fault]);
}

/** Those that went wrong and then the rest, each newest first. */
async function rankedTurns(stores: MiningStores, agent: string): Promise<Turn[]> {
  const turns: Turn[] = [];
  let cursor: string | undefined;
  do {
    const page = await stores.turns.list({ agent, kind: "user" }, { limit: PAGE, cursor });
    turns.push(...(await withRewards(stores, page.items)));
    cursor = page.next_cursor ?? undefined;
  } while (cursor && turns.length < MAX_SCANNED);
  const { faulty = [], sound = [] } = Object.groupBy(turns, (turn) => (faultsOf(turn).length > 0 ? "faulty" : "sound"));
  return [...faulty, ...sound];
}

/** A summary holds only the start of a long input. Null when the spans do too. */
async function wholeInput(stores: MiningStores, { id, agent, input }: Turn): Promise<string | null> {
  if (!input?.endsWith("…")) return input;
  const turn = (await findTurn(stores, id, agent))?.trajectory;
  return !turn || (turn.truncated && turn.input?.endsWith("…")) ? null : turn.input;
}

/** As one group, a conversation that never ends would put every task in one split and count as one sample. */
async function groupOf({ turns }: MiningStores, { agent, conversation_id, started_at }: Turn): Promise<string | null> {
  if (conversation_id === null) return null;
  const to = new Date(Date.parse(started_at.slice(0, 10)) - DAY);
  const { items } = await turns.list({ agent, conversation_id, to }, { limit: LASTING_TURNS });
  return items.length < LASTING_TURNS ? conversation_id : dayGroup(conversation_id, started_at);
}

async function offerOf(stores: MiningStores, turn: Turn, input: string): Promise<Offer> {
  const { id, conversation_id, user_id } = turn;
  const faults = faultsOf(turn);
  return {
    input,
    group: await groupOf(stores, turn),
    expect: faults.includes("failed_tool_call") ? { tools_succeed: true } : null,
    reference: correctionOf(turn.feedback),
    origin: { type: "mined", trajectory_id: id, conversation_id, user_id, faults },
  };
}

/** A mined task follows its own turn's feedback, and gives way to a repeat of its request that teaches more. */
function supersedes(offer: Offer, { origin, reference, expect }: Offer): boolean {
  if (origin.type !== "mined" || offer.origin.type !== "mined") return false;
  if (origin.trajectory_id === offer.origin.trajectory_id) return true;
  return !reference && Boolean(offer.reference || (offer.expect && !expect));
}

/**
 * Makes tasks of an agent's `limit` most telling requests. Those that are tasks already count toward the limit,
 * so mining again changes nothing until there are new turns or new feedback.
 */
export async function mineTasks(stores: MiningStores, agent: string, limit = DEFAULT_MINED): Promise<TaskReport> {
  const [turns, removed, stored] = await Promise.all([
    rankedTurns(stores, agent),
    stores.tasks.removed(agent),
    stores.tasks.list(agent),
  ]);
  const known = new Set(stored.flatMap(identitiesOf));
  const minedFrom = new Set(stored.map(({ origin }) => origin.type === "mined" && origin.trajectory_id));
  const leftOut: Reason[] = [];
  const chosen = new Map<string, Offer>();

  async function consider(turn: Turn): Promise<Reason | undefined> {
    if (!turn.complete) return "incomplete";
    if (!turn.input?.trim()) return "no_content";
    const isFull = chosen.size >= limit;
    // Past the limit, feedback can still change a task that exists.
    if (isFull && !minedFrom.has(turn.id) && correctionOf(turn.feedback) === null) return "over_limit";
    const input = await wholeInput(stores, turn);
    if (input === null || input.length > MAX_TEXT_LENGTH) return "too_long";
    const identity = identityOf({ input });
    if (removed.has(identity) && !known.has(identity)) return "removed";
    const rival = chosen.get(identity);
    if (isFull && !rival && !known.has(identity)) return "over_limit";
    const offer = await offerOf(stores, turn, input);
    // Between equals, the turn that the task already came from keeps it.
    const wins = !rival || (minedFrom.has(turn.id) ? !supersedes(rival, offer) : supersedes(offer, rival));
    if (wins) chosen.set(identity, offer);
    return rival && "repeated";
  }
  for (const turn of turns) {
    const reason = await consider(turn);
    if (reason) leftOut.push(reason);
  }

  return TaskSet.change(stores, agent, (set) => {
    set.leftOut.push(...leftOut);
    for (const offer of chosen.values()) {
      const duplicate = set.duplicateOf(offer);
      if (duplicate) set.revise(duplicate, supersedes(offer, duplicate) ? offer : duplicate);
      else if (set.wasRemoved(offer)) set.leftOut.push("removed");
      else if (set.size < MAX_TASKS) set.add(offer);
      else set.leftOut.push("no_room");
    }
  });
}
