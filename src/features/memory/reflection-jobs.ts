// Finds the feedback and the failures that may hold a lesson, and works through them from a queue in the store.

import type { TurnSummary } from "../../analysis/summary.ts";
import type { Feedback } from "../../api/feedback.ts";
import type { Log } from "../../lib/log.ts";
import { messageOf } from "../../lib/text.ts";
import { DAY } from "../../lib/time.ts";
import type { QueuedJob } from "../../storage/jobs.ts";
import { findTurn } from "../../storage/traces/turns.ts";
import { type ChatModel, modelAt, readLoopSettings } from "../loop/index.ts";
import { SOLVED } from "./counts.ts";
import { learnCorrection } from "./learn.ts";
import { type Evidence, idsOf, originOf } from "./lesson.ts";
import { reflect } from "./reflect.ts";
import type { MemoryStores } from "./stores.ts";

const FEEDBACK_BATCH = 200;
const SCANNED_TURNS = 200;
/** Longer than a model call with its retries. */
const LEASE_MS = 10 * 60_000;
const FIRST_RETRY_MS = 2000;
/** With waits that double, the last comes after about a day and a half. */
const MAX_ATTEMPTS = 17;
/** A correction that names its agent waits only this long for the turn that gives it a situation. */
const PATIENT_ATTEMPTS = 5;
const LEAST_MODEL_RETRY_MS = 10 * 60_000;

const isComplaint = ({ score, correction }: Feedback): boolean => correction !== null || (score ?? 1) < SOLVED;

/** Also has the recalls of each turn with new feedback looked at again. Says whether there is more. */
export async function queueFeedback(stores: MemoryStores): Promise<boolean> {
  const ids = await stores.reflections.unseenFeedback(FEEDBACK_BATCH);
  const given = (await Promise.all(ids.map((id) => stores.feedback.get(id)))).filter((found) => found !== undefined);
  await stores.recalls.makeDue(given.flatMap(({ trajectory_id }) => trajectory_id ?? []));
  await stores.reflections.queue.enqueue(idsOf(given.filter(isComplaint)));
  await stores.reflections.queue.finish(idsOf(given.filter((feedback) => !isComplaint(feedback))));
  return ids.length === FEEDBACK_BATCH;
}

async function reflectorOf(
  stores: MemoryStores,
  agent: string,
): Promise<{ model: ChatModel; calls: number } | undefined> {
  const [{ model }, { settings }] = await Promise.all([
    readLoopSettings(stores.settings, agent),
    stores.memorySettings.scope(agent),
  ]);
  return model && settings.reflect
    ? { model: modelAt(model, stores.usage), calls: settings.max_reflections }
    : undefined;
}

/** A turn that failed before any tool call is an outage of its model, which teaches nothing. */
const wentWrong = ({ complete, input, outcome, calls }: TurnSummary): boolean =>
  complete && Boolean(input) && calls.some(([, ending]) => ending === "failed" || outcome === "failed");

/** Only a model can make a lesson of a failure, so agents without one are passed over. */
export async function queueFailures(stores: MemoryStores, now: number): Promise<void> {
  for (const agent of await stores.stats.agents()) {
    if (!(await reflectorOf(stores, agent))) continue;
    const recent = { agent, kind: "user", from: new Date(now - DAY) } as const;
    const pages = await Promise.all(
      ([{ outcome: "failed" }, { tool_outcome: "failed" }] as const).map((fault) =>
        stores.turns.list({ ...recent, ...fault }, { limit: SCANNED_TURNS }),
      ),
    );
    await stores.reflections.queue.enqueue(pages.flatMap(({ items }) => idsOf(items.filter(wentWrong))));
  }
}

/** False when the turn has not arrived, and is worth waiting for. */
async function learnFrom(stores: MemoryStores, { id, attempts }: QueuedJob, signal: AbortSignal): Promise<boolean> {
  const feedback = await stores.feedback.get(id);
  const trajectory_id = feedback ? feedback.trajectory_id : id;
  const turn = trajectory_id ? (await findTurn(stores, trajectory_id, null))?.trajectory : undefined;
  const agent = turn?.agent ?? feedback?.agent;
  if (!feedback && !turn) return true;
  // What a rollout's turn teaches would leak the holdout's tasks into a candidate.
  if (turn?.kind === "rollout") return true;
  if (!agent || (!turn && attempts < PATIENT_ATTEMPTS)) return false;

  const correction = feedback?.correction ?? null;
  const evidence: Evidence = {
    id,
    type: correction !== null ? "correction" : feedback ? "low_score" : "failure",
    trajectory_id: turn?.id ?? null,
    at: feedback?.given_at ?? new Date().toISOString(),
    ...originOf(turn ?? { [feedback?.target.type ?? "run_id"]: feedback?.target.id }),
  };
  let verbatim = await stores.lessons.citing(id);
  if (feedback && correction !== null) {
    const given = { agent, correction, question: turn?.input ?? null, evidence, given_by: feedback.given_by };
    verbatim ??= await learnCorrection(stores, given);
  }
  if (!turn) return false;
  await stores.lessons.locate(evidence);

  const reflector = turn.input ? await reflectorOf(stores, agent) : undefined;
  if (!reflector || verbatim?.status === "dismissed") return true;
  // Before the day's reflections are charged for a call that would not be made. The job is tried again later.
  await stores.usage.require("model_tokens");
  if (await stores.reflections.spend(agent, reflector.calls))
    await reflect(stores, reflector.model, { turn, feedback, evidence, verbatim }, signal);
  return true;
}

/** Works on one job, and says whether there was one. */
export async function learnFromNext(stores: MemoryStores, log: Log, signal: AbortSignal): Promise<boolean> {
  const { queue } = stores.reflections;
  const job = await queue.claim({ leaseMs: LEASE_MS });
  if (!job) return false;
  const { id, attempts } = job;
  const retry = (leastMs: number): Promise<unknown> =>
    attempts < MAX_ATTEMPTS
      ? queue.retry(job, Date.now() + Math.max(leastMs, FIRST_RETRY_MS * 2 ** (attempts - 1)))
      : queue.finish([id]);
  try {
    await ((await learnFrom(stores, job, signal)) ? queue.finish([id]) : retry(0));
  } catch (error) {
    if (!signal.aborted) log.warn({ evidence: id, reason: messageOf(error) }, "reflection failed");
    await (signal.aborted ? queue.retry(job, Date.now()) : retry(LEAST_MODEL_RETRY_MS * attempts));
  }
  return true;
}
