// Scores the production turns that nothing else has, for agents whose settings ask for it.

import type { LoopSettings } from "../../api/loop-settings.ts";
import type { Job } from "../../lib/jobs.ts";
import type { Log } from "../../lib/log.ts";
import { messageOf } from "../../lib/text.ts";
import { hashOf, seedOf } from "../../model/hash.ts";
import type { Metered } from "../../model/usage.ts";
import type { JobQueue } from "../../storage/jobs.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { type FeedbackStores, MODEL_JUDGE } from "../feedback/index.ts";
import { type Ask, checked, scoreOf } from "./judges/judge.ts";
import { addJudged, asJudged, judgeableTurns, MAX_JUDGED_AGE_MS, pauseAfterAttempts } from "./production-turns.ts";
import { judgeOf, readLoopSettings } from "./settings.ts";

const CALL_PAUSE_MS = 2000;
const IDLE_PAUSE_MS = 30_000;
const MAX_SCANNED = 200;

export interface JudgeStores extends TrajectoryStores, FeedbackStores, Metered {
  settings: SettingsStore;
  /** By trajectory id. */
  judgeQueue: JobQueue;
}

async function claimTurn(stores: JudgeStores, agent: string): Promise<string | undefined> {
  const turns = (await judgeableTurns(stores, agent, MAX_SCANNED)).filter(({ feedback }) =>
    feedback.every((one) => !one.dimensions),
  );
  // Turns that a user scored keep that reward. They are few, and show how well the judge agrees with people.
  const among = [null, "user"].flatMap((source) =>
    turns.flatMap((turn) => (turn.reward_source === source ? turn.id : [])),
  );
  if (among.length === 0) return undefined;
  await stores.judgeQueue.removeOlder(Date.now() - MAX_JUDGED_AGE_MS);
  await stores.judgeQueue.enqueue(among, 0);
  return (await stores.judgeQueue.claim({ among, leaseMs: pauseAfterAttempts }))?.id;
}

export async function judgeTurn(
  stores: JudgeStores,
  { id, agent }: { id: string; agent: string },
  settings: LoopSettings,
  signal: AbortSignal,
): Promise<void> {
  const { task, run } = await asJudged(stores, { id, agent });
  const ask: Ask = async (model, messages, schema) =>
    (await model.complete(messages, { seed: seedOf(id), signal, schema })).text;
  const judgement = checked((await judgeOf(settings, stores.usage)?.judge(task, run, ask)) ?? null);
  if (!judgement) throw new Error("judge_dimensions names no dimension");
  const judged = {
    // The same for every process, so a turn can never have two.
    id: `fb_${hashOf(["judged", agent, id])}`,
    score: scoreOf(judgement),
    name: settings.judge?.name ?? null,
    dimensions: judgement.dimensions,
    given_by: MODEL_JUDGE,
  };
  await addJudged(stores, { id, agent }, judged, judgement.feedback);
}

/** A step judges at most one turn, taking agents in rotation. */
export function productionJudge(stores: JudgeStores, log: Log): Job {
  let lastAgent = "";
  async function step(signal: AbortSignal): Promise<number> {
    if ((await stores.usage.reached(["model_tokens"])).length > 0) return IDLE_PAUSE_MS;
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
  return { task: "look for turns to judge", step, retryMs: IDLE_PAUSE_MS, idleMs: IDLE_PAUSE_MS };
}
