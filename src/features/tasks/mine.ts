// Chooses the recorded turns that become tasks.
import type { TurnSummary } from "../../analysis/summary.ts";
import type { Rewarded } from "../../api/feedback.ts";
import type { StoredTask, TaskReport } from "../../api/tasks.ts";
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
  if (faults.some((fault) => fault.startsWith("failed"))) return "failure";
  if (faults.length + Object.keys(turn.findings).length > 0) return "rated";
  return turn.calls.length > 0 ? "guard" : "guard_without_call";
}

/** One turn of each group, then a second of each, and so on. */
export function inRounds<T>(turns: T[], groupOf: (turn: T) => string, seen = new Map<string, number>()): T[] {
  const rounds = turns.map((turn) => {
    const round = seen.get(groupOf(turn)) ?? 0;
    seen.set(groupOf(turn), round + 1);
    return { turn, round };
  });
  return rounds.sort((a, b) => a.round - b.round).map(({ turn }) => turn);
}

export const conversationOf = ({ conversation_id, id }: Pick<Turn, "conversation_id" | "id">): string =>
  conversation_id ?? id;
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

/** A request that has gone wrong once is no guard, however often it went well. */
function worthOf({ reference, expect, guard, origin }: Offer): number {
  const isFaulty = origin.type === "mined" && (origin.faults.length > 0 || origin.findings !== undefined);
  return reference ? 4 : guard ? 1 : expect ? 3 : isFaulty ? 2 : 0;
}

/** A mined task follows its own turn's feedback, and gives way to a repeat of its request that teaches more. */
function supersedes(offer: Offer, task: Offer): boolean {
  if (task.origin.type !== "mined" || offer.origin.type !== "mined") return false;
  return task.origin.trajectory_id === offer.origin.trajectory_id || worthOf(offer) > worthOf(task);
}

/** Why a turn that is only known to have displeased its user makes no task unasked. */
function objectionTo({ origin }: Offer): Reason | undefined {
  const { faults = [], findings = [] } = origin.type === "mined" ? origin : {};
  if (faults.some((fault) => fault !== "complained") || findings.some((id) => id !== "asked_for_human"))
    return undefined;
  return faults.length > 0 ? "complained" : findings.length > 0 ? "asked_for_person" : undefined;
}

interface Choice {
  offers: Offer[];
  leftOut: Reason[];
}

/** The `limit` most telling requests. Those that are tasks already count toward the limit. */
export async function chooseOffers(
  stores: MiningStores,
  recordings: Recordings,
  { limit, guardsOnly = false }: { limit: number; guardsOnly?: boolean },
): Promise<Choice> {
  const { agent } = recordings;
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
    const objection = !isMined && objectionTo(offer);
    if (objection) return objection;
    const rival = chosen.get(identity);
    if (isFull && !rival && !isKnown) return "over_limit";
    // Between equals, the turn that the task already came from keeps it.
    if (!rival || (isMined ? !supersedes(rival, offer) : supersedes(offer, rival))) chosen.set(identity, offer);
    if (rival) repeats.set(turn.input, (repeats.get(turn.input) ?? 0) + 1);
    return rival && "repeated";
  }
  // A guard whose turn has gained a finding since is looked at too, and taken back.
  const guarded = new Set(stored.map(({ guard, origin }) => guard && origin.type === "mined" && origin.trajectory_id));
  const wanted = turns.filter((turn) => !guardsOnly || kindOf(turn).startsWith("guard") || guarded.has(turn.id));
  for (const turn of ranked(wanted)) {
    const reason = await consider(turn);
    if (reason) leftOut.push(reason);
  }

  return { offers: [...chosen.values()], leftOut };
}

/** Adds the offer, or revises the task that asks the same if `replaces` says so. Gives that task. */
export function putOffer(set: TaskSet, offer: Offer, replaces = supersedes): StoredTask | undefined {
  const duplicate = set.duplicateOf(offer) ?? set.minedFrom(offer);
  if (duplicate) {
    set.revise(duplicate, replaces(offer, duplicate) ? offer : duplicate);
    return set.require(duplicate.id);
  }
  if (set.wasRemoved(offer)) set.leftOut.push("removed");
  else if (set.size < MAX_TASKS) return set.add(offer);
  else set.leftOut.push("no_room");
  return undefined;
}

/** Mining again changes nothing until there are new turns or new feedback. */
export async function mineTasks(stores: MiningStores, agent: string, limit = DEFAULT_MINED): Promise<TaskReport> {
  const { offers, leftOut } = await chooseOffers(stores, new Recordings(stores, agent), { limit });
  return TaskSet.change(stores, agent, (set) => {
    set.leftOut.push(...leftOut);
    for (const offer of offers) putOffer(set, offer);
  });
}
