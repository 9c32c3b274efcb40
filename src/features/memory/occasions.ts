// Finds the feedback and the failures that may hold a lesson, and works through them from a queue in the store.

import type { TurnSummary } from "../../analysis/summary.ts";
import type { Log } from "../../lib/log.ts";
import { messageOf } from "../../lib/text.ts";
import { DAY } from "../../lib/time.ts";
import type { Feedback } from "../feedback/index.ts";
import type { ChatModel } from "../loop/index.ts";
import { modelAt, readLoopSettings } from "../loop/index.ts";
import { findTurn } from "../turns/index.ts";
import { SOLVED } from "./credit.ts";
import { learnCorrection } from "./learn.ts";
import { type Evidence, originOf } from "./lesson.ts";
import { reflect } from "./reflect.ts";
import type { MemoryStores, Occasion } from "./stores.ts";

const FEEDBACK_BATCH = 200;
const SCANNED_TURNS = 200;
/** Longer than a model call with its retries. */
const CLAIM_MS = 10 * 60_000;
const FIRST_RETRY_MS = 2000;
/** With waits that double, the last comes after about a day and a half. */
const MAX_ATTEMPTS = 17;
/** A correction that names its agent waits only this long for the turn that gives it a situation. */
const PATIENT_ATTEMPTS = 5;
const LEAST_MODEL_RETRY_MS = 10 * 60_000;

const isComplaint = ({ score, correction }: Feedback): boolean => correction !== null || (score ?? 1) < SOLVED;

/** Also has the recalls of each turn with new feedback looked at again. Says whether there is more. */
export async function noteFeedback(stores: MemoryStores, now: number): Promise<boolean> {
  const ids = await stores.reflections.unseenFeedback(FEEDBACK_BATCH);
  const given = (await Promise.all(ids.map((id) => stores.feedback.get(id)))).filter((found) => found !== undefined);
  await stores.recalls.touch(given.flatMap(({ trajectory_id }) => trajectory_id ?? []));
  await stores.reflections.note(
    given.map((feedback) => ({ id: feedback.id, dueAt: isComplaint(feedback) ? now : null })),
  );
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
  return model && settings.reflect ? { model: modelAt(model), calls: settings.max_reflections } : undefined;
}

/** A turn that failed before any tool call is an outage of its model, which teaches nothing. */
const wentWrong = ({ complete, input, outcome, calls }: TurnSummary): boolean =>
  complete && Boolean(input) && calls.some(([, ending]) => ending === "failed" || outcome === "failed");

/** Only a model can make a lesson of a failure, so agents without one are passed over. */
export async function noteFailures(stores: MemoryStores, now: number): Promise<void> {
  for (const agent of await stores.stats.agents()) {
    if (!(await reflectorOf(stores, agent))) continue;
    const recent = { agent, kind: "user", from: new Date(now - DAY) } as const;
    const pages = await Promise.all(
      ([{ outcome: "failed" }, { tool_outcome: "failed" }] as const).map((fault) =>
        stores.turns.list({ ...recent, ...fault }, { limit: SCANNED_TURNS }),
      ),
    );
    const ids = new Set(pages.flatMap(({ items }) => items.filter(wentWrong).map(({ id }) => id)));
    await stores.reflections.note([...ids].map((id) => ({ id, dueAt: now })));
  }
}

/** False when the turn has not arrived, and is worth waiting for. */
async function study(
  stores: MemoryStores,
  { id, attempts }: Occasion,
  now: number,
  signal?: AbortSignal,
): Promise<boolean> {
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
    at: feedback?.given_at ?? new Date(now).toISOString(),
    ...originOf(turn ?? { [feedback?.target.type ?? "run_id"]: feedback?.target.id }),
  };
  const [earlier] = await stores.lessons.citing(id);
  const verbatim =
    earlier ??
    (feedback && correction !== null
      ? await learnCorrection(stores, {
          agent,
          correction,
          question: turn?.input ?? null,
          evidence,
          given_by: feedback.given_by,
        })
      : undefined);
  if (!turn) return false;
  await stores.lessons.locate(evidence);

  const reflector = turn.input ? await reflectorOf(stores, agent) : undefined;
  if (!reflector || verbatim?.status === "dismissed") return true;
  if (await stores.reflections.spend(agent, { calls: reflector.calls, since: now - DAY }))
    await reflect(stores, reflector.model, { turn, feedback, evidence, verbatim }, signal);
  return true;
}

/** Works on one occasion, and says whether there was one. */
export async function studyNext(stores: MemoryStores, log: Log, now: number, signal?: AbortSignal): Promise<boolean> {
  const occasion = await stores.reflections.claim(now, now + CLAIM_MS);
  if (!occasion) return false;
  const { id, attempts } = occasion;
  const retryAt = (leastMs: number): number | null =>
    attempts < MAX_ATTEMPTS ? now + Math.max(leastMs, FIRST_RETRY_MS * 2 ** (attempts - 1)) : null;
  try {
    await stores.reflections.putOff(id, (await study(stores, occasion, now, signal)) ? null : retryAt(0));
  } catch (error) {
    if (!signal?.aborted) log.warn({ evidence: id, reason: messageOf(error) }, "reflection failed");
    await stores.reflections.putOff(id, signal?.aborted ? now : retryAt(LEAST_MODEL_RETRY_MS * attempts));
  }
  return true;
}
