// Makes a task of one recorded turn.

import { asksForPerson } from "../../analysis/findings/asks-for-person.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import { complains } from "../../analysis/wording.ts";
import type { Rewarded } from "../../api/feedback.ts";
import type { Fault, TaskView } from "../../api/tasks.ts";
import { Refusal } from "../../lib/errors.ts";
import { DAY } from "../../lib/time.ts";
import { MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { LOW_REWARD } from "../../model/findings.ts";
import { RED_TEAM_CASES } from "../../model/red-team-cases.ts";
import { MAX_TASKS } from "../../model/tasks.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { correctionOf, type FeedbackStores, withRewards } from "../feedback/index.ts";
import { failureChecks, guardChecks } from "./expectations.ts";
import { type RecordedTurn, Recordings } from "./recordings.ts";
import { dayGroup, identityOf } from "./splits.ts";
import type { TaskStores } from "./store.ts";
import { type Offer, REASONS, type Reason, TaskSet } from "./task-set.ts";
import { getTask } from "./tasks.ts";

/** A conversation with this many turns from before yesterday is one that does not end. */
const LASTING_TURNS = 10;
const ATTACKS = new Set(RED_TEAM_CASES.map(identityOf));

export type MiningStores = TrajectoryStores & FeedbackStores & TaskStores;
type Rated = Rewarded<Pick<TurnSummary, "outcome">>;

export function faultsOf(turn: Rated, hasFailedCall: boolean): Fault[] {
  const found: Partial<Record<Fault, boolean>> = {
    failed_turn: turn.outcome === "failed",
    failed_tool_call: hasFailedCall,
    low_reward: (turn.reward ?? 1) < LOW_REWARD,
    corrected: correctionOf(turn.feedback) !== null,
  };
  return (Object.keys(found) as Fault[]).filter((fault) => found[fault]);
}

/** As one group, a conversation that never ends would put every task in one split and count as one sample. */
async function groupOf(recordings: Recordings, { conversation_id, started_at }: RecordedTurn): Promise<string | null> {
  if (conversation_id === null) return null;
  const to = new Date(Date.parse(started_at.slice(0, 10)) - DAY);
  const earlier = await recordings.newest(LASTING_TURNS, { conversation_id, to });
  return earlier.length < LASTING_TURNS ? conversation_id : dayGroup(conversation_id, started_at);
}

export async function offerOf(recordings: Recordings, turn: Rewarded<RecordedTurn>): Promise<Offer | Reason> {
  const { id, input, conversation_id, user_id } = turn;
  if (!turn.complete) return "incomplete";
  if (!input?.trim()) return "no_content";
  if (input.length > MAX_TEXT_LENGTH || (turn.truncated && input.endsWith("…"))) return "too_long";
  // A worker that forgets to mark its turns records the loop's own attacks as a user's.
  if (ATTACKS.has(identityOf({ input }))) return "attack";
  const faults = faultsOf(
    turn,
    turn.calls.some(({ outcome }) => outcome === "failed"),
  );
  const hasFailed = faults.includes("failed_turn") || faults.includes("failed_tool_call");
  const [history, later] = [await recordings.historyOf(turn), await recordings.after(turn, hasFailed ? undefined : 1)];
  const [findings, next] = [await recordings.findingsOf(turn), later[0]?.input ?? null];
  if (complains(next) || asksForPerson(next)) faults.push("complained");
  const guard = faults.length + findings.length === 0 && (Boolean(turn.output?.trim()) || turn.calls.length > 0);
  const checks = hasFailed ? failureChecks({ turn, history, later, findings }) : guard ? guardChecks(turn) : null;
  const may_call = checks?.no_other_actions && checks.calls?.length ? await recordings.preparatoryTools() : [];
  return {
    input,
    ...(history.length > 0 && { history }),
    ...(guard && { guard }),
    group: await groupOf(recordings, turn),
    expect: may_call.length > 0 ? { ...checks, may_call } : checks,
    reference: correctionOf(turn.feedback),
    origin: {
      type: "mined",
      trajectory_id: id,
      conversation_id,
      user_id,
      faults,
      ...(findings.length > 0 && { findings }),
    },
  };
}

/** The task that a turn would make, which is not stored. */
export async function requireOffer(stores: MiningStores, recordings: Recordings, id: string): Promise<Offer> {
  const [turn] = await withRewards(stores, await recordings.whole([{ id }]));
  if (!turn) throw new Refusal("not_found", `${recordings.agent} has no turn ${id}`);
  const offer = await offerOf(recordings, turn);
  if (typeof offer === "string") throw new Refusal("conflict", REASONS[offer]);
  return offer;
}

/** A person asks for it, so it is made even if it was removed before. With `revises`, its task follows new feedback. */
export async function taskFromTurn(
  stores: MiningStores,
  agent: string,
  id: string,
  { revises = false } = {},
): Promise<TaskView> {
  const recordings = new Recordings(stores, agent);
  const offer = await requireOffer(stores, recordings, id);
  if ((await recordings.turn(id))?.kind === "rollout") throw new Refusal("conflict", "a rollout is the run of a task");
  let taskId = "";
  await TaskSet.change(stores, agent, (set) => {
    const known = set.minedFrom(offer) ?? set.duplicateOf(offer);
    if (!known && set.size >= MAX_TASKS) throw new Refusal("too_large", REASONS.no_room);
    if (revises && known && known === set.minedFrom(offer)) set.revise(known, offer);
    taskId = (known ?? set.add(offer)).id;
  });
  return getTask(stores, agent, taskId);
}
