// Has the judge score labelled turns, when an operator asks. It reads the turn alone, and its score ranks under a label.
import { Refusal } from "../../lib/errors.ts";
import type { Job } from "../../lib/jobs.ts";
import type { Log } from "../../lib/log.ts";
import { messageOf } from "../../lib/text.ts";
import { HOW_TO_SET_JUDGE, judgeTurn, pauseAfterAttempts, readLoopSettings } from "../loop/index.ts";
import type { ReviewNeeds } from "./stores.ts";

const MAX_ASKED = 1000;
const CALL_PAUSE_MS = 200;
const FAILED_PAUSE_MS = 5000;
const IDLE_PAUSE_MS = 10_000;

export async function askJudge(
  stores: ReviewNeeds,
  which: { agent: string; queue?: string },
  actor: string,
): Promise<void> {
  const { judge } = await readLoopSettings(stores.settings, which.agent);
  if (!judge) throw new Refusal("conflict", `${which.agent} has no judge; ${HOW_TO_SET_JUDGE}`);
  await stores.usage.require("model_tokens");
  const unscored = (await stores.reviewLabels.judged(which)).filter(({ judgement }) => !judgement).slice(0, MAX_ASKED);
  const ids = unscored.flatMap(({ turn_id, judging }) => (judging === "waiting" ? [] : turn_id));
  if (ids.length === 0) return;
  const details = { judge: judge.name, turns: ids.length };
  await stores.audit.add({ actor, action: "review.judge", agent: which.agent, details });
  await stores.reviewJudging.remove(unscored.flatMap(({ turn_id, judging }) => (judging === "failed" ? turn_id : [])));
  await stores.reviewJudging.enqueue(ids);
}

async function judgeLabelled(stores: ReviewNeeds, id: string, signal: AbortSignal): Promise<void> {
  const [label] = await stores.reviewLabels.judged({ turnId: id });
  if (!label || label.judgement) return;
  const settings = await readLoopSettings(stores.settings, label.agent);
  if (settings.judge) await judgeTurn(stores, { id, agent: label.agent }, settings, signal);
}

/** A step judges one turn. One that fails is tried again only when an operator asks again, so it runs up no bill. */
export function labelledJudge(stores: ReviewNeeds, log: Log): Job {
  const queue = stores.reviewJudging;
  async function step(signal: AbortSignal): Promise<number> {
    if ((await stores.usage.reached(["model_tokens"])).length > 0) return IDLE_PAUSE_MS;
    const job = await queue.claim({ leaseMs: pauseAfterAttempts });
    if (!job) return IDLE_PAUSE_MS;
    try {
      await judgeLabelled(stores, job.id, signal);
      await queue.remove([job.id]);
      return CALL_PAUSE_MS;
    } catch (error) {
      if (!signal.aborted) log.warn({ turn: job.id, reason: messageOf(error) }, "the judge gave no score");
      await (signal.aborted ? queue.retry(job, 0) : queue.finish([job.id]));
      return FAILED_PAUSE_MS;
    }
  }
  return { task: "have labelled turns judged", step, retryMs: IDLE_PAUSE_MS, idleMs: IDLE_PAUSE_MS };
}
