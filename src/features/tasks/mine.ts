// Chooses the recorded turns that become tasks.
import type { TurnSummary } from "../../analysis/summary.ts";
import type { Rewarded } from "../../api/feedback.ts";
import type { TaskReport } from "../../api/tasks.ts";
import { DEFAULT_MINED, MAX_TASKS } from "../../model/tasks.ts";
import { correctionOf, withRewards } from "../feedback/index.ts";
import { faultsOf, type MiningStores, offerOf } from "./from-turn.ts";
import { Recordings } from "./recordings.ts";
import { identitiesOf, identityOf, wasRemoved } from "./splits.ts";
import { type Offer, type Reason, TaskSet } from "./task-set.ts";

const MAX_SCANNED = 10_000;
const MAX_REPEATS_READ = 50;
/** Of every 20 tasks. A kind that runs out leaves its places to the others. */
const SHARES = { failure: 9, guard: 7, guard_without_call: 3, rated: 1 };

type Turn = Rewarded<TurnSummary>;
type Kind = keyof typeof SHARES;

/** Only a model judge can score a `rated` turn. */
function kindOf(turn: Turn): Kind {
  const faults = faultsOf(
    turn,
    turn.calls.some(([, outcome]) => outcome === "failed"),
  );
  if (faults.length > 0) return faults.some((fault) => fault.startsWith("failed")) ? "failure" : "rated";
  return turn.calls.length > 0 ? "guard" : "guard_without_call";
}

/** One turn of each group, then a second of each, and so on. */
function inRounds(turns: Turn[], groupOf: (turn: Turn) => string, seen = new Map<string, number>()): Turn[] {
  const rounds = turns.map((turn) => {
    const round = seen.get(groupOf(turn)) ?? 0;
    seen.set(groupOf(turn), round + 1);
    return { turn, round };
  });
  return rounds.sort((a, b) => a.round - b.round).map(({ turn }) => turn);
}

const conversationOf = ({ conversation_id, id }: Turn): string => conversation_id ?? id;
const lastToolOf = ({ calls }: Turn): string => calls.at(-1)?.[0] ?? "";

/**
 * An order of which any start is balanced. A conversation counts as one sample, so tasks spread over many, and a guard
 * comes last from one that has a failure, whose gain it would thin. Guards also spread over the tools.
 */
function ranked(newestFirst: Turn[]): Turn[] {
  // Within a conversation by id, or most would be its last words.
  const talks = [...Map.groupBy(newestFirst, conversationOf).values()];
  const byKind = Object.groupBy(
    talks.flatMap((turns) => turns.sort((a, b) => (a.id < b.id ? -1 : 1))),
    kindOf,
  );
  const failing = (byKind.failure ?? []).map((turn) => [conversationOf(turn), MAX_SCANNED] as const);
  const guards = (turns: Turn[] = []): Turn[] =>
    inRounds(inRounds(turns, conversationOf, new Map(failing)), lastToolOf);
  const { corrected = [], low = [] } = Object.groupBy(byKind.rated ?? [], ({ feedback }) =>
    correctionOf(feedback) === null ? "low" : "corrected",
  );
  const queues: Record<Kind, Turn[]> = {
    failure: inRounds(byKind.failure ?? [], conversationOf),
    guard: guards(byKind.guard),
    guard_without_call: guards(byKind.guard_without_call),
    rated: [...corrected, ...inRounds(low, conversationOf)],
  };
  return (Object.keys(SHARES) as Kind[])
    .flatMap((kind) => queues[kind].map((turn, at) => ({ turn, place: at / SHARES[kind] })))
    .sort((a, b) => a.place - b.place)
    .map(({ turn }) => turn);
}

const worthOf = ({ reference, expect, guard }: Offer): number => (reference ? 3 : !expect ? 0 : guard ? 1 : 2);

/** A mined task follows its own turn's feedback, and gives way to a repeat of its request that teaches more. */
function supersedes(offer: Offer, task: Offer): boolean {
  if (task.origin.type !== "mined" || offer.origin.type !== "mined") return false;
  return task.origin.trajectory_id === offer.origin.trajectory_id || worthOf(offer) > worthOf(task);
}

/**
 * Makes tasks of an agent's `limit` most telling requests. Those that are tasks already count toward the limit,
 * so mining again changes nothing until there are new turns or new feedback.
 */
export async function mineTasks(stores: MiningStores, agent: string, limit = DEFAULT_MINED): Promise<TaskReport> {
  const recordings = new Recordings(stores, agent);
  const [turns, removed, stored] = await Promise.all([
    recordings.newest(MAX_SCANNED).then((newest) => withRewards(stores, newest)),
    stores.tasks.removed(agent),
    stores.tasks.list(agent),
  ]);
  const known = new Set(stored.flatMap(identitiesOf));
  const minedFrom = new Set(stored.map(({ origin }) => origin.type === "mined" && origin.trajectory_id));
  const leftOut: Reason[] = [];
  const repeats = new Map<string, number>();
  const chosen = new Map<string, Offer>();

  async function consider(turn: Turn): Promise<Reason | undefined> {
    if (!turn.complete) return "incomplete";
    if (!turn.input?.trim()) return "no_content";
    const [isFull, isMined] = [chosen.size >= limit, minedFrom.has(turn.id)];
    // Past the limit, feedback can still change a task that exists.
    const mayChangeTask = isMined || correctionOf(turn.feedback) !== null;
    if (isFull && !mayChangeTask) return "over_limit";
    // Telling a repeat takes the whole turn, and a health check may repeat thousands of times.
    if (!mayChangeTask && (repeats.get(turn.input) ?? 0) >= MAX_REPEATS_READ) return "repeated";
    const whole = await recordings.turn(turn.id);
    const offer = whole ? await offerOf(recordings, { ...turn, ...whole, reward: turn.reward }) : "incomplete";
    if (typeof offer === "string") return offer;
    const identity = identityOf(offer);
    const isKnown = isMined || known.has(identity);
    if (!isKnown && wasRemoved(removed, offer)) return "removed";
    const faults = offer.origin.type === "mined" ? offer.origin.faults : [];
    if (!isKnown && faults.join() === "complained") return "complained";
    const rival = chosen.get(identity);
    if (isFull && !rival && !isKnown) return "over_limit";
    // Between equals, the turn that the task already came from keeps it.
    if (!rival || (isMined ? !supersedes(rival, offer) : supersedes(offer, rival))) chosen.set(identity, offer);
    if (rival) repeats.set(turn.input, (repeats.get(turn.input) ?? 0) + 1);
    return rival && "repeated";
  }
  for (const turn of ranked(turns)) {
    const reason = await consider(turn);
    if (reason) leftOut.push(reason);
  }

  return TaskSet.change(stores, agent, (set) => {
    set.leftOut.push(...leftOut);
    for (const offer of chosen.values()) {
      const duplicate = set.duplicateOf(offer) ?? set.minedFrom(offer);
      if (duplicate) set.revise(duplicate, supersedes(offer, duplicate) ? offer : duplicate);
      else if (set.wasRemoved(offer)) set.leftOut.push("removed");
      else if (set.size < MAX_TASKS) set.add(offer);
      else set.leftOut.push("no_room");
    }
  });
}
