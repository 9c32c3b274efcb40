// What those who put recorded turns before a judge have in common.
import type { TurnSummary } from "../../analysis/summary.ts";
import type { Rewarded, StoredFeedback } from "../../api/feedback.ts";
import type { Task } from "../../api/tasks.ts";
import type { Trajectory } from "../../api/turns.ts";
import { truncate } from "../../lib/text.ts";
import { DAY } from "../../lib/time.ts";
import { policyOf } from "../../model/content-policy.ts";
import { MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { maskFeedback } from "../../model/masks.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { findTurn } from "../../storage/traces/turns.ts";
import { type FeedbackStores, withRewards } from "../feedback/index.ts";
import { Recordings } from "../tasks/index.ts";

type Stores = TrajectoryStores & FeedbackStores;
type Named = { id: string; agent: string };

/** Time for late spans and for a verification, either of which would make the judgement a waste. */
const SETTLE_MS = 60_000;
export const MAX_JUDGED_AGE_MS = DAY;

/** A turn that the model cannot judge waits ever longer, so that it neither blocks the rest nor runs up a bill. */
export const pauseAfterAttempts = (attempts: number): number => 10 * 60_000 * 4 ** (attempts - 1);

const isJudgeable = (turn: TurnSummary, now: number): boolean =>
  turn.complete &&
  Boolean(turn.input) &&
  (turn.outcome === "failed" || (turn.outcome === "ok" && Boolean(turn.output))) &&
  Date.parse(turn.started_at) + turn.duration_ms <= now - SETTLE_MS;

/** Among the newest `limit` of users' turns, newest first. */
export async function judgeableTurns(
  stores: Stores,
  agent: string,
  limit: number,
  isWanted: (turn: TurnSummary) => boolean = () => true,
): Promise<Rewarded<TurnSummary>[]> {
  const now = Date.now();
  const period = { from: new Date(now - MAX_JUDGED_AGE_MS), to: new Date(now - SETTLE_MS) };
  const { items } = await stores.turns.list({ agent, kind: "user", ...period }, { limit });
  return withRewards(
    stores,
    items.filter((turn) => isJudgeable(turn, now) && isWanted(turn)),
  );
}

/** As a task and its run, which is what a judge reads. */
export async function asJudged(stores: Stores, { id, agent }: Named): Promise<{ task: Task; run: Trajectory }> {
  const recordings = new Recordings(stores, agent);
  const [run, recorded] = [(await findTurn(stores, id, agent))?.trajectory, await recordings.turn(id)];
  if (!run?.input || !recorded) throw new Error("the turn changed since it was listed");
  return { task: { id, input: run.input, history: await recordings.historyOf(recorded) }, run };
}

type Judged = Pick<StoredFeedback, "id" | "score" | "name" | "dimensions" | "question" | "answer" | "given_by">;

/** False if the id is taken. The judge's words may quote the turn, so they come under its agent's policy. */
export async function addJudged(stores: Stores, { id, agent }: Named, judged: Judged, words: string): Promise<boolean> {
  const feedback: StoredFeedback = {
    agent,
    target: { type: "trajectory_id", id },
    source: "judge",
    comment: truncate(words, MAX_TEXT_LENGTH) || null,
    correction: null,
    given_at: new Date().toISOString(),
    ...judged,
  };
  return stores.feedback.add(maskFeedback(feedback, policyOf(await stores.policies.list(), agent)));
}
