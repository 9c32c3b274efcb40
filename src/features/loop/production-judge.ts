// Scores the production turns that nothing else has, for agents whose settings ask for it.

import type { TurnSummary } from "../../analysis/summary.ts";
import type { LoopSettings } from "../../api/loop-settings.ts";
import type { Job } from "../../lib/jobs.ts";
import type { Log } from "../../lib/log.ts";
import { messageOf, truncate } from "../../lib/text.ts";
import { MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { hashOf, seedOf } from "../../model/hash.ts";
import type { JobQueue } from "../../storage/jobs.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { findTurn } from "../../storage/traces/turns.ts";
import { type FeedbackStores, withRewards } from "../feedback/index.ts";
import { Recordings } from "../tasks/index.ts";
import { type Ask, checked, scoreOf } from "./judges/judge.ts";
import { judgeOf, readLoopSettings } from "./settings.ts";

const CALL_PAUSE_MS = 2000;
const IDLE_PAUSE_MS = 30_000;
/** Time for late spans and for a verification, either of which would make the judgement a waste. */
const SETTLE_MS = 60_000;
const MAX_AGE_MS = 86_400_000;
const MAX_SCANNED = 200;
/** A turn that the model cannot score waits ever longer, so that it neither blocks the rest nor runs up a bill. */
const pauseAfter = (attempts: number): number => 10 * 60_000 * 4 ** (attempts - 1);

export interface JudgeStores extends TrajectoryStores, FeedbackStores {
  settings: SettingsStore;
  /** By trajectory id. */
  judgeQueue: JobQueue;
}

const isJudgeable = (turn: TurnSummary, now: number): boolean =>
  turn.complete &&
  Boolean(turn.input) &&
  (turn.outcome === "failed" || (turn.outcome === "ok" && Boolean(turn.output))) &&
  Date.parse(turn.started_at) + turn.duration_ms <= now - SETTLE_MS;

async function claimTurn(stores: JudgeStores, agent: string): Promise<string | undefined> {
  const now = Date.now();
  const recent = { agent, kind: "user", from: new Date(now - MAX_AGE_MS), to: new Date(now - SETTLE_MS) } as const;
  const { items } = await stores.turns.list(recent, { limit: MAX_SCANNED });
  const due = items.filter((turn) => isJudgeable(turn, now));
  const turns = (await withRewards(stores, due)).filter(({ feedback }) => feedback.every((one) => !one.dimensions));
  // Turns that a user scored keep that reward. They are few, and show how well the judge agrees with people.
  const among = [null, "user"].flatMap((source) =>
    turns.flatMap((turn) => (turn.reward_source === source ? turn.id : [])),
  );
  if (among.length === 0) return undefined;
  await stores.judgeQueue.removeOlder(now - MAX_AGE_MS);
  await stores.judgeQueue.enqueue(among, 0);
  return (await stores.judgeQueue.claim({ among, leaseMs: pauseAfter }))?.id;
}

async function judgeTurn(
  stores: JudgeStores,
  { id, agent }: { id: string; agent: string },
  settings: LoopSettings,
  signal: AbortSignal,
): Promise<void> {
  const recordings = new Recordings(stores, agent);
  const [turn, recorded] = [(await findTurn(stores, id, agent))?.trajectory, await recordings.turn(id)];
  if (!turn?.input || !recorded) throw new Error("the turn changed since it was listed");
  const ask: Ask = async (model, messages, schema) =>
    (await model.complete(messages, { seed: seedOf(id), signal, schema })).text;
  const task = { id, input: turn.input, history: await recordings.historyOf(recorded) };
  const judgement = checked((await judgeOf(settings)?.judge(task, turn, ask)) ?? null);
  if (!judgement) throw new Error("judge_dimensions names no dimension");
  await stores.feedback.add({
    // The same for every process, so a turn can never have two.
    id: `fb_${hashOf(["judged", agent, id])}`,
    agent,
    target: { type: "trajectory_id", id },
    source: "judge",
    score: scoreOf(judgement),
    comment: truncate(judgement.feedback, MAX_TEXT_LENGTH) || null,
    correction: null,
    name: settings.judge?.name ?? null,
    dimensions: judgement.dimensions,
    given_at: new Date().toISOString(),
    given_by: "service:judge",
  });
}

/** A step judges at most one turn, taking agents in rotation. */
export function productionJudge(stores: JudgeStores, log: Log): Job {
  let lastAgent = "";
  async function step(signal: AbortSignal): Promise<number> {
    const agents = (await stores.stats.agents()).sort();
    const next = agents.indexOf(lastAgent) + 1;
    for (const agent of [...agents.slice(next), ...agents.slice(0, next)]) {
      const settings = await readLoopSettings(stores.settings, agent);
      const id = settings.judge && settings.judge_production && (await claimTurn(stores, agent));
      if (!id) continue;
      lastAgent = agent;
      try {
        await judgeTurn(stores, { id, agent }, settings, signal);
        return CALL_PAUSE_MS;
      } catch (error) {
        if (!signal.aborted) log.warn({ agent, turn: id, reason: messageOf(error) }, "the judge gave no score");
        break;
      }
    }
    return IDLE_PAUSE_MS;
  }
  return { task: "look for turns to judge", step, retryMs: IDLE_PAUSE_MS };
}
